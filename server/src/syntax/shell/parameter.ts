import { isUnknown, type Origin } from "../../text/source";
import { Arithmetic } from "./arithmetic";
import { isEmpty } from "./comparisons";
import type { Expander } from "./expander";
import { type Segment, unsplit } from "./fields";
import { quotings } from "./literal";
import { withoutAffix, withReplacement } from "./pattern";
import { requoted } from "./printing";
import { identityOf, positionals, scriptName, storedName } from "./snapshot";
import type {
  ParameterDefaultOperation,
  ParameterExpansionPart,
  ParameterOperation,
  ParameterSliceOperation,
  SimpleExpansionPart,
  Word,
} from "./syntax";
import {
  asStringValue,
  computed,
  type Item,
  isOpen,
  joined,
  keyOf,
  knownText,
  locatedText,
  pieceWith,
  type ShellFragment,
  usedAt,
} from "./value";

/** What a parameter refers to: nothing, one item, or (with `list`) all of an array. */
interface Selection {
  readonly items: readonly Item[];
  readonly list?: "@" | "*";
}

const longestComputed = 4000;

export function expandParameter(
  expander: Expander,
  part: SimpleExpansionPart | ParameterExpansionPart,
  isQuoted: boolean,
): Segment[] {
  const expansion = new Expansion(expander, expander.origin(part, isQuoted), isQuoted);
  if (part.type === "ParameterExpansion") return expansion.expand(part);
  return expansion.segments(expansion.select(part.text.slice(1)));
}

class Expansion {
  constructor(
    private readonly expander: Expander,
    private readonly at: Origin,
    private readonly isQuoted: boolean,
  ) {}

  expand(part: ParameterExpansionPart): Segment[] {
    const { prefix, operation } = part;
    let selection = this.select(part.parameter, part.index);
    if (prefix === "#") return this.segments(this.length(selection));
    if (prefix === "!") selection = this.indirect(selection);
    if (operation?.type === "Default") return this.withDefault(selection, part, operation);
    if (operation?.type === "Slice" && selection.list) {
      return this.segments(this.sublist(selection, operation, storedName(part.parameter) === positionals));
    }
    if (!operation) return this.segments(selection);
    if (operation.type === "Transform" && operation.operand.text === "Q") {
      const items = selection.items.map(({ pieces, isMany }) => ({ pieces: requoted(pieces), isMany }));
      return this.segments({ ...selection, items });
    }
    const items = selection.items.map((item) => ({ pieces: [this.changed(item, operation)], isMany: item.isMany }));
    return this.segments({ ...selection, items });
  }

  segments({ items, list }: Selection): Segment[] {
    const kind = this.isQuoted ? "quoted" : "expanded";
    if (!list) return [{ kind, pieces: this.used(items[0]?.pieces ?? []) }];
    if (list === "*" && this.isQuoted) {
      const separator = { text: this.expander.separators().charAt(0) };
      return [{ kind, pieces: items.flatMap(({ pieces }, index) => (index ? [separator, ...pieces] : pieces)) }];
    }
    return items.map((element, index) => {
      const pieces = element.site ? element.pieces : this.used(element.pieces);
      return { kind, pieces, element, startsWord: index > 0 };
    });
  }

  select(name: string, index?: Word): Selection {
    const { snapshot } = this.expander;
    const given = name === "0" ? this.expander.read(scriptName).items : [];
    if (given.length > 0) return { items: given };
    if (name === "0" || name === "BASH_SOURCE")
      return this.located(name === "0" ? snapshot.execution.file : snapshot.file);
    if (name === "PWD") return this.located(".");
    if (/^(?:[?!$_-]|RANDOM|SECONDS)$/.test(name)) return this.unknown([], `${name}@${snapshot.time}:${this.at.start}`);
    if (name === "#") return this.length(this.select(positionals));
    const stored = storedName(name);
    const { items, isVague } = this.expander.read(stored);
    const list = [name, index?.text].find((text) => text === "@" || text === "*");
    if (list) return { list, items: isVague ? items.map((item) => ({ ...item, isMany: true })) : items };
    if (stored !== positionals && !index && !items[0]?.isMany) return { items: this.first(items) };
    const subscript = index ? this.subscript(name, index) : [{ text: stored === name ? "0" : `${Number(name) - 1}` }];
    let key = subscript.some(isOpen) ? undefined : joined(subscript);
    const many = items.find((item) => isVague || item.isMany);
    if (key?.match(/^-\d+$/) && !many) key = String(Number(items.at(-1)?.key) + 1 + Number(key));
    if (key !== undefined && (!many || Number(key) < Number(many.key))) {
      return { items: items.filter((item) => item.key === key) };
    }
    const pieces = [...(many?.pieces ?? [{ text: name }]), ...subscript];
    const isInput = key !== undefined && many?.pieces[0]?.isInput;
    return { items: [{ pieces: [pieceWith(computed(undefined, this.at, pieces, "element"), { isInput })] }] };
  }

  /** What a name without a subscript stands for. */
  private first(items: readonly Item[]): readonly Item[] {
    if (items[0]?.key !== "0") return [];
    if (items.length === 1) return items;
    const firstOf = { at: this.at, count: items.length };
    return [{ ...items[0], pieces: items[0].pieces.map((piece) => pieceWith(piece, { firstOf })) }];
  }

  private used(pieces: readonly ShellFragment[]): ShellFragment[] {
    return pieces.every(({ origin }) => origin === this.at) ? [...pieces] : usedAt(pieces, this.at);
  }

  private subscript(name: string, index: Word): ShellFragment[] {
    if (this.expander.snapshot.execution.associativeArrays.has(name)) return this.expander.text(index);
    return [new Arithmetic(this.expander).ofWord(index)];
  }

  private unknown(inputs: readonly ShellFragment[], operation = this.identity()): Selection {
    return { items: [{ pieces: [computed(undefined, this.at, inputs, operation)] }] };
  }

  private identity(): string {
    return identityOf(this.at.source.text.slice(this.at.start, this.at.end), this.expander.snapshot);
  }

  private located(location: string | undefined): Selection {
    return {
      items: [{ pieces: [pieceWith(computed(undefined, this.at, [], location ?? ""), { location, isAtomic: true })] }],
    };
  }

  private length({ items, list }: Selection): Selection {
    const inputs = list ? items.flatMap(({ isMany, pieces }) => (isMany ? pieces : [])) : (items[0]?.pieces ?? []);
    const length = inputs.some(isUnknown) ? undefined : String(list ? items.length : [...joined(inputs)].length);
    // Known elements make an array non-empty, whatever else it holds.
    const operation = list && items.some(({ isMany }) => !isMany) ? "count" : "length";
    return { items: [{ pieces: [pieceWith(computed(length, this.at, inputs, operation), { isAtomic: true })] }] };
  }

  private indirect({ items, list }: Selection): Selection {
    if (list && !items.some(({ isMany }) => isMany)) {
      return { list, items: items.map(({ key = "" }) => ({ pieces: [{ text: key, origin: this.at }] })) };
    }
    if (list) return { list, items: this.unknown([]).items.map((item) => ({ ...item, isMany: true })) };
    const name = knownText(items[0]?.pieces ?? []);
    if (!name || !/^\w+$/.test(name)) return this.unknown([]);
    const target = this.select(name);
    // An unknown variable keeps its own name, which tells more than `${!name}`.
    return {
      items: target.items.map(({ pieces }) => ({ pieces: pieces.map((part) => ({ origin: this.at, ...part })) })),
    };
  }

  private withDefault(
    selection: Selection,
    part: ParameterExpansionPart,
    { operator, operand }: ParameterDefaultOperation,
  ): Segment[] {
    if (operator.endsWith("?")) return this.segments(selection);
    const { items } = selection;
    const pieces = items.flatMap((item) => item.pieces);
    const hasText = items.length > 1 || pieces.some((piece) => !isUnknown(piece) && piece.text !== "");
    const isOpenEnded = !hasText && pieces.some(isUnknown);
    const isMissing = items.length === 0 || (operator.startsWith(":") && !hasText);
    if (operator.endsWith("+")) {
      const isBlank = isOpenEnded ? this.expander.path.get(isEmpty(pieces, this.at, `$${part.parameter}`)) : isMissing;
      if (isBlank === undefined) return this.segments(this.unknown(pieces));
      return isBlank ? this.segments({ items: [], list: selection.list }) : this.operand(operand);
    }
    if (isOpenEnded) return this.assumed(selection, part, operand);
    if (!isMissing && !hasText && operand.text !== "") this.note("empty", part);
    return isMissing ? this.operand(operand) : this.segments(selection);
  }

  /** The default of a value that the caller may set. */
  private assumed(selection: Selection, part: ParameterExpansionPart, operand: Word): Segment[] {
    const pieces = selection.items.flatMap((item) => item.pieces);
    const { symbol, isInput } = (pieces.length === 1 && pieces[0]) || {};
    const { execution, time } = this.expander.snapshot;
    if (operand.text === "") return this.segments(selection);
    if (isInput && !part.prefix && !execution.variables.isAssigned(part.parameter, time)) this.note("unassigned", part);
    const segments = this.operand(operand);
    const fallback = knownText(unsplit(segments));
    if (fallback === "") return this.segments(selection);
    if (fallback && symbol && isInput && this.expander.path.keepsDefault(symbol, fallback)) {
      const mark = (piece: ShellFragment): ShellFragment =>
        pieceWith(piece, { doubt: "assumed", symbol, fallback, usedAt: this.at });
      return segments.map((segment) => ({ ...segment, pieces: segment.pieces.map(mark) }));
    }
    const unknown = computed(undefined, this.at, [...pieces, ...unsplit(segments)], "default");
    const location = locatedText(pieces) ?? (isInput ? locatedText(unsplit(segments)) : undefined);
    const piece = fallback && symbol ? pieceWith(unknown, { symbol, fallback }) : pieceWith(unknown, { location });
    return this.segments({ items: [{ pieces: [piece], isMany: selection.list !== undefined }], list: selection.list });
  }

  private note(reason: "unassigned" | "empty", part: ParameterExpansionPart): void {
    const { execution, time } = this.expander.snapshot;
    const name = this.expander.origin({ pos: part.parameterPos, end: part.parameterEnd });
    if (!part.index) execution.fallbacks.set(part, { reason, name, expansion: this.at, time });
  }

  private operand(word: Word): Segment[] {
    const { expander } = this;
    const segments = expander.segments(
      expander.partsOf(word),
      this.isQuoted ? quotings.quotedOperand : quotings.operand,
    );
    const [only] = segments;
    if (only && segments.length === 1 && !only.element && word.parts === undefined) {
      return this.segments({ items: [{ pieces: asStringValue(only.pieces, expander.snapshot) }] });
    }
    return segments.map((segment) => (segment.kind === "literal" ? { ...segment, kind: "expanded" } : segment));
  }

  private bounds({ offset, length }: ParameterSliceOperation, size: number): [start: number, end: number] | undefined {
    const number = (word: Word): number => {
      const piece = new Arithmetic(this.expander).ofWord(word);
      return isOpen(piece) ? Number.NaN : Number(piece.text);
    };
    const [from, count] = [number(offset), length ? number(length) : Infinity];
    if (Number.isNaN(from) || Number.isNaN(count)) return undefined;
    const start = from < 0 ? size + from : from;
    return start < 0 ? [0, 0] : [start, count < 0 ? size + count : start + count];
  }

  private sublist({ items, list }: Selection, operation: ParameterSliceOperation, fromOne: boolean): Selection {
    const shift = fromOne ? 1 : 0;
    // In an array with gaps, the offset is an index and the length is a count.
    const indexes = items.map(({ key = "" }, at) => (!fromOne && /^\d+$/.test(key) ? Number(key) : at + shift));
    const size = (indexes.at(-1) ?? shift - 1) + 1;
    const bounds = items.some(({ isMany }) => isMany) ? undefined : this.bounds(operation, size);
    if (bounds && bounds[0] >= shift) {
      const [start, end] = bounds;
      return { list, items: items.filter((_, at) => (indexes[at] ?? 0) >= start).slice(0, Math.max(end - start, 0)) };
    }
    return { list, items: this.unknown([]).items.map((item) => ({ ...item, isMany: true })) };
  }

  private changed({ pieces }: Item, operation: ParameterOperation): ShellFragment {
    const apply = (text: string | undefined): string | undefined =>
      text === undefined || text.length > longestComputed ? undefined : this.apply(text, operation);
    const text = apply(knownText(pieces));
    const piece = computed(text, this.at, pieces, this.identity());
    const [first] = pieces;
    // `${V,,}` is tested in place of `$V`, and the two must not go separate ways.
    if (operation.type === "CaseModification" && first?.symbol && keyOf(pieces) === keyOf([first])) {
      return pieceWith(piece, { symbol: first.symbol, fallback: apply(first.fallback) });
    }
    return text === undefined ? pieceWith(piece, { location: apply(locatedText(pieces)) }) : piece;
  }

  private apply(text: string, operation: ParameterOperation): string | undefined {
    switch (operation.type) {
      case "Remove": {
        const pattern = this.expander.pattern(operation.operand);
        return pattern && withoutAffix(text, pattern, operation.operator);
      }
      case "Replace": {
        const pattern = this.expander.pattern(operation.pattern);
        const by = this.expander.text(operation.replacement);
        if (!pattern || by.some(isOpen) || text.length * joined(by).length > 100 * longestComputed) return undefined;
        return withReplacement(text, pattern, joined(by), operation.operator);
      }
      case "Slice": {
        const bounds = this.bounds(operation, text.length);
        return bounds && text.slice(...bounds);
      }
      case "CaseModification": {
        if (operation.operand?.text) return undefined;
        const length = operation.operator.length === 2 ? text.length : 1;
        const head = text.slice(0, length);
        return (operation.operator.startsWith("^") ? head.toUpperCase() : head.toLowerCase()) + text.slice(length);
      }
      default:
        return undefined;
    }
  }
}
