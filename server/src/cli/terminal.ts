import picocolors from "picocolors";
import { printable, visible } from "../text/prose";
import { ExitStatus } from "./status";

export type Colors = ReturnType<typeof picocolors.createColors>;

export function colorsFor(stream: NodeJS.WriteStream): Colors {
  const { NO_COLOR, TERM } = process.env;
  return picocolors.createColors(stream.isTTY === true && !NO_COLOR && TERM !== "dumb");
}

/** A reader that has seen enough, such as `head`, is no fault. A full disk is. */
export function watchStreams(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    complain(`Cannot write the results: ${error.message}.`);
    process.once("exit", () => {
      process.exitCode = ExitStatus.trouble;
    });
  });
}

const eraseLine = "\r\x1b[K";
const quietMilliseconds = 500;
const millisecondsBetweenUpdates = 100;
let progressDue = quietMilliseconds;
let progressShown = false;

/** One line that rewrites itself, on a terminal, once a run has become long. */
export function showProgress(activity: string, done: number, total: number): void {
  const now = process.uptime() * 1000;
  if (now < progressDue || !process.stderr.isTTY || process.env.TERM === "dumb") return;
  progressDue = now + millisecondsBetweenUpdates;
  progressShown = true;
  process.stderr.write(`${eraseLine}${activity} ${done} of ${total} files…`);
}

export function clearProgress(): void {
  if (progressShown) process.stderr.write(eraseLine);
  progressShown = false;
}

/** A line on standard error. Whatever it quotes, it stays one line of plain text. */
export function note(message: string): void {
  clearProgress();
  const write = (): void => void process.stderr.write(`${visible(message)}\n`);
  // Where both streams go to one pipe, it would otherwise land in the middle of a long report.
  if (process.stdout.writableLength > 0) process.stdout.write("", write);
  else write();
}

export function complain(message: string): void {
  note(`launchlint: ${message}`);
}

/** With the characters that JSON allows raw, but a terminal would obey, escaped too. */
export function jsonText(value: unknown): string {
  const text = JSON.stringify(value, undefined, 2).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return `${text}\n`;
}

export function paintedDiff(patch: string): string {
  const { green, red, cyan } = colorsFor(process.stdout);
  const paints: Record<string, (text: string) => string> = { "+": green, "-": red, "@": cyan };
  return patch
    .split(/\r?\n/)
    .map((line) => (paints[line.charAt(0)] ?? String)(printable(line)))
    .join("\n");
}
