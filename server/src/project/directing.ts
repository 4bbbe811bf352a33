import { commentAfter, commentAtTop, commentsAbove } from "../features/directive-comments";
import { changesOnlyWhatWasMeant } from "../fixes/verify";
import { type Comments, hashComments } from "../formats/format";
import { formatOf } from "../formats/index";
import { lineWord } from "../launch/directive";
import { addsSyntaxErrors } from "../launch/reading";
import type { Finding } from "../rules/finding";
import type { TextEdit } from "../text/edits";
import { lineEnd, lineStart } from "../text/lines";
import { contains, type Place } from "../text/place";
import { editAt, type FileSource } from "../text/source";
import type { Analysis } from "./analysis";
import type { FileHost } from "./file-host";
import { withEdits } from "./fixing";

export type DisableScope = "line" | "launch" | "file";

/** A comment that silences a finding, once a second reading has shown that it does so and nothing else. */
export function disablingEdits(
  before: Analysis,
  finding: Finding,
  scope: DisableScope,
  host: FileHost,
): TextEdit[] | undefined {
  const { rule, place } = finding;
  const candidates = scope === "line" ? commentsForLine(before, finding) : widerComments(before, finding, scope);
  return candidates.find((edits) => {
    const after = edits.length > 0 ? withEdits(before, edits, host)?.analysis : undefined;
    if (!after || !changesOnlyWhatWasMeant(before, after, [], true)) return false;
    const start = shifted(place, edits);
    const isLeft = after.findings.some((each) => each.rule === rule && each.place.start === start);
    if (isLeft || others(after, rule) !== others(before, rule)) return false;
    return scope !== "line" || coversOneLine(after, rule, { ...place, start });
  });
}

function widerComments(analysis: Analysis, { rule, place, launches }: Finding, scope: DisableScope): TextEdit[][] {
  const first = launches[0]?.written;
  const places = first ? (scope === "file" ? [place, first.place] : [first.place, place]) : [place];
  return places.flatMap((at) => {
    const { file, comments } = fileOf(analysis, at);
    if (!file || !comments) return [];
    if (scope === "file") return [commentAtTop(file, comments, `disable-file=${rule}`)];
    return commentsAbove(file, comments, at.start, `disable=${rule}`);
  });
}

/** At the end of the line; or, where no comment can stand there, above it with a word that tells the line. */
function commentsForLine(analysis: Analysis, { rule, place, launches }: Finding): TextEdit[][] {
  const { file, comments } = fileOf(analysis, place);
  const launch = launches[0]?.written;
  if (!file || !comments || !launch) return [];
  const line = lineAt(file, place.start);
  // The comment for the launch says the same.
  if (contains(line, launch.extent) || contains(place, launch.place)) return [];
  const words = [...file.text.slice(line.start, line.end).matchAll(lineWord)].filter(([word]) => /\w/.test(word));
  const flag = words.findLast(({ 0: word, index }) => word.startsWith("--") && line.start + index <= place.start);
  const [word] = flag ?? words[0] ?? [];
  return [
    commentAfter(file, comments, place.start, `disable=${rule}`),
    ...(word ? commentsAbove(file, comments, place.start, `disable=${rule}@${word}`) : []),
  ];
}

function coversOneLine({ reading, files, launches }: Analysis, rule: string, place: Place): boolean {
  const file = files.get(place.file);
  const line = file && lineAt(file, place.start);
  return reading.directives.some((directive) => {
    const { name, value, covers, lines } = directive;
    const [only, another] = lines ?? (launches.some((launch) => launch.directives.includes(directive)) ? [] : [covers]);
    return name === "disable" && value === rule && line && only && !another && contains(line, only);
  });
}

function lineAt({ file, text }: FileSource, offset: number): Place {
  return { file, start: lineStart(text, offset), end: lineEnd(text, offset) };
}

/** Comments that check all of a file's launches against a release or a GPU. */
export function pinningEdits(
  before: Analysis,
  pinned: "sglang" | "gpu",
  to: string,
  host: FileHost,
): TextEdit[] | undefined {
  const { path } = before.document;
  const { file, comments } = fileOf(before, { file: path });
  if (!file || !comments) return undefined;
  const pins = before.reading.directives.filter(
    ({ name, value, place }) => name === pinned && value && place.file === path,
  );
  const moved = pins.flatMap(({ origin }) => editAt(origin, to) ?? []);
  const words = ({ launches }: Analysis): string =>
    JSON.stringify(launches.map(({ written }) => written.words.map(({ text }) => text)));
  return [moved, [...commentAtTop(file, comments, `${pinned}=${to}`), ...moved]].find((edits) => {
    const after = edits.length > 0 ? withEdits(before, edits, host)?.analysis : undefined;
    if (!after || addsSyntaxErrors(before.reading, after.reading) || words(after) !== words(before)) return false;
    return after.launches.every((launch) => launch.directive(pinned)?.value === to);
  });
}

function fileOf(analysis: Analysis, { file: path }: Pick<Place, "file">): { file?: FileSource; comments?: Comments } {
  const file = analysis.files.get(path);
  const isOwn = path === analysis.document.path;
  const format = isOwn ? analysis.format : formatOf(path, file?.text ?? "");
  // A script can source a file of any name.
  return { file, comments: format || isOwn ? format?.comments : hashComments };
}

function shifted({ file, start }: Place, insertions: readonly TextEdit[]): number {
  return insertions.reduce(
    (at, edit) => (edit.file === file && edit.start <= start ? at + edit.text.length : at),
    start,
  );
}

/** A wider comment may leave a narrower one unused, which is no reason to refuse it. */
function others({ findings }: Analysis, rule: string): string {
  return String(
    findings
      .map((each) => each.rule)
      .filter((id) => id !== rule && id !== "unused-directive")
      .sort(),
  );
}
