import type { Diagnostic } from "vscode";

/** How long after the last keystroke a line counts as finished. */
const pauseMilliseconds = 600;

/** Each letter of a flag is a new mistake. So new findings on the line that is being typed wait for a pause. */
export class HalfTyped {
  private typing: { readonly uri: string; readonly line: number } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private showAll: (() => void) | undefined;
  private readonly shown = new Map<string, ReadonlySet<string>>();

  typed(uri: string, line: number): void {
    this.movedTo(uri, line);
    this.typing = { uri, line };
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.finish(), pauseMilliseconds);
  }

  movedTo(uri: string, line: number): void {
    if (this.typing?.uri !== uri || this.typing.line !== line) this.finish();
  }

  finish(): void {
    const { showAll } = this;
    clearTimeout(this.timer);
    this.typing = this.showAll = undefined;
    showAll?.();
  }

  /** `show` is called at once, and again later if it was not given all. */
  receive(uri: string, diagnostics: Diagnostic[], show: (diagnostics: Diagnostic[]) => void): void {
    const line = this.typing?.uri === uri ? this.typing.line : undefined;
    const before = this.shown.get(uri);
    const ready = diagnostics.filter((each) => each.range.start.line !== line || before?.has(keyOf(each)));
    if (line !== undefined)
      this.showAll = ready.length < diagnostics.length ? () => this.receive(uri, diagnostics, show) : undefined;
    if (ready.length > 0) this.shown.set(uri, new Set(ready.map(keyOf)));
    else this.shown.delete(uri);
    show(ready);
  }
}

function keyOf({ range, message }: Diagnostic): string {
  return `${range.start.line} ${message}`;
}
