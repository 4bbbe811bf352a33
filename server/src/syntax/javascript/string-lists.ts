import { cached } from "../../text/cached";
import type { Place, Span } from "../../text/place";
import { locate, type MappedText, originOf } from "../../text/source";
import { covers, type Expression } from "../builder/code";
import type { Outline } from "../builder/outline";
import { Builder } from "../builder/readers";
import type { Value } from "../builder/values";

/** A string of a list, which holds a few words of a command: `"--tp 8"`. */
export interface StringItem {
  readonly value: Value;
  /** With its placeholders filled in. */
  readonly text: MappedText;
  /** Where each word stands in `text`, quotes included. */
  readonly words: ReadonlyMap<MappedText, Span>;
}

export interface WrittenItem {
  readonly node: Expression;
  readonly list: Expression;
}

const written = new WeakMap<Outline, ReadonlyMap<Value, WrittenItem>>();

/** Lists of strings that code in another file joins into commands. */
export class StringLists extends Builder {
  readonly items = new Map<MappedText, StringItem>();
  private places: readonly Place[] | undefined;

  /** `owned` is the text that only the commands read, and `sought` the flags that other code finds by their spelling. */
  constructor(
    outline: Outline,
    private readonly owned: () => readonly Span[],
    readonly sought: () => ReadonlySet<string>,
  ) {
    super(outline);
  }

  override onlyCommandsRead(edit: Place): boolean {
    const { source } = this.outline.code;
    this.places ??= this.owned().flatMap(({ start, end }) => locate(originOf(source, start, end)) ?? []);
    const whole = locate(originOf(source));
    const isElsewhere = whole?.file !== edit.file || edit.end <= whole.start || whole.end <= edit.start;
    return isElsewhere || this.places.some((place) => covers(place, edit));
  }

  /** Undefined for a string that is computed, or that stands in no list. */
  writtenItem({ value }: StringItem): WrittenItem | undefined {
    return cached(written, this.outline, () => {
      const found = new Map<Value, WrittenItem>();
      eachExpression(this.outline, (list) => {
        if (list.kind === "list") for (const node of list.parts) if (node.value) found.set(node.value, { node, list });
      });
      return found;
    }).get(value);
  }
}

export function eachExpression({ routines }: Outline, visit: (node: Expression) => void): void {
  const walk = (node: Expression): void => {
    visit(node);
    node.parts.forEach(walk);
  };
  for (const { statements } of routines.values()) for (const { parts } of statements) parts.forEach(walk);
}
