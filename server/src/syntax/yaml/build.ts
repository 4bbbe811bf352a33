import type { CST } from "yaml";
import { LimitExceeded, limits } from "../../text/limits";
import { lineEnd, lineStart } from "../../text/lines";
import type { Span } from "../../text/place";
import type { Source } from "../../text/source";
import { floatText, resolvePlain } from "./python";
import { scalarText } from "./scalar-text";
import type { Masked } from "./templates";
import type { YamlEntry, YamlList, YamlMap, YamlNode, YamlScalar } from "./tree";

type Writable<Type> = { -readonly [Key in keyof Type]: Type[Key] };
type Tokens = readonly CST.Token[];

export interface BadSpan extends Span {
  readonly blank: " " | "x";
}

const none: Tokens = [];

/** Turns the `yaml` package's syntax tree into ours. Its own composer takes as long again, and is not PyYAML. */
export class TreeBuilder {
  errors = 0;
  repeatedKeys = 0;
  /** Added to the offsets of tokens. */
  base = 0;
  /** Entries and items, for comments to refer to. Collected only when set. */
  subjects: Span[] | undefined;
  /** Faults that made the parser misread the lines after them, with the letter to blank each with for a second try. */
  readonly badSpans: BadSpan[] = [];
  private readonly source: Source;
  private readonly text: string;
  private readonly anchors = new Map<string, { node: YamlNode; size: number }>();
  /** The characters that aliases stand for, so far. */
  private aliased = 0;
  /** Where the last node ends as written. */
  private end = 0;

  /** `blanked` has the offsets at which the bad spans of a first try start. */
  constructor(
    { source, text }: Masked,
    private readonly blanked?: ReadonlySet<number>,
  ) {
    this.source = source;
    this.text = text;
  }

  /** The node of a token, with the anchor and tag among the tokens before it. `at` is where an empty one stands. */
  node(token: CST.Token | null | undefined, before: Tokens, at: number, inFlow = false): YamlNode {
    let anchor: string | undefined;
    let tag: string | undefined;
    for (const each of before) {
      if (each.type === "anchor") anchor = each.source.slice(1);
      else if (each.type === "tag") tag = each.source;
      else if (each.type === "error") this.errors++;
      else if (each.type === "space" && !inFlow && each.source.includes("\t")) this.errors++;
    }
    const aliasedBefore = this.aliased;
    const bare = token ? this.content(token, inFlow) : this.scalar("plain", at, at, inFlow);
    if (token?.type === "alias") return bare;
    const node: Writable<YamlNode> = tag && bare.kind === "scalar" ? this.tagged(bare, tag) : bare;
    if (anchor !== undefined) {
      // Known only from here on, so a node cannot hold itself.
      this.anchors.set(anchor, { node, size: node.end - node.start + 1 + this.aliased - aliasedBefore });
      node.anchor = anchor;
    }
    return node;
  }

  /** A mapping of the entries that `read` adds. */
  map(start: number, flow: boolean, read: (map: YamlMap, written: YamlEntry[]) => void): Writable<YamlMap> {
    const written: YamlEntry[] = [];
    const map: Writable<YamlMap> = { kind: "map", source: this.source, start, end: start, flow, entries: [], written };
    read(map, written);
    map.end = written.at(-1)?.end ?? start;
    map.entries = dictEntries(written);
    if (map.entries !== written) this.repeatedKeys += written.length - new Set(written.map(({ key }) => key.text)).size;
    this.end = map.end;
    return map;
  }

  addEntries(items: readonly CST.CollectionItem[], indent: number, parent: YamlMap, written: YamlEntry[]): void {
    for (const item of items) {
      const entry = this.entry(item, parent, indent);
      if (entry) written.push(entry);
    }
  }

  /** Counts what follows a node and should not. */
  checkEnd(tokens: Tokens = none): void {
    for (const { type } of tokens) if (type !== "space" && type !== "newline" && type !== "comment") this.errors++;
  }

  private content(token: CST.Token, inFlow: boolean): YamlNode {
    const start = this.base + token.offset;
    switch (token.type) {
      case "scalar":
        this.checkEnd(token.end);
        if (this.blanked?.has(start)) return this.broken(start, start + token.source.length);
        if ("@`%,".includes(token.source.charAt(0) || " ")) this.errors++;
        return this.scalar("plain", start, start + token.source.length, inFlow);
      case "single-quoted-scalar":
      case "double-quoted-scalar": {
        const { source, type } = token;
        this.checkEnd(token.end);
        if (source.length < 2 || source.at(-1) !== source[0]) {
          this.badSpans.push({ start, end: lineEnd(this.text, start), blank: "x" });
          return this.broken(start, start + source.length);
        }
        if (type === "single-quoted-scalar") return this.scalar("single", start, start + source.length, inFlow);
        if (/\\/.test(source.replace(/\\[0abtnvfre"/\\N_LPxuU\s]/g, ""))) this.errors++;
        return this.scalar("double", start, start + source.length, inFlow);
      }
      case "block-scalar":
        return this.blockScalar(token);
      case "alias":
        this.checkEnd(token.end);
        return this.alias(token.source.slice(1), start);
      case "block-map":
        return this.map(start, false, (map, written) => this.addEntries(token.items, token.indent, map, written));
      case "block-seq":
        return this.blockList(token);
      case "flow-collection":
        return this.flowCollection(token);
      default:
        return this.broken(start, start);
    }
  }

  private scalar(style: YamlScalar["style"], start: number, end: number, inFlow: boolean, indent?: number): YamlScalar {
    const { source } = this;
    const quote = style === "plain" ? 0 : 1;
    const text = source.text.slice(start + quote, end - quote);
    const node: Writable<YamlScalar> = { kind: "scalar", source, start, end, style, type: "str", text, inFlow, indent };
    if (indent !== undefined || (quote ? /[\n\\']/.test(text) : text.includes("\n"))) node.text = scalarText(node).text;
    else if (!quote) ({ type: node.type, text: node.text } = resolvePlain(text));
    this.end = end;
    return node;
  }

  private tagged(node: YamlScalar, tag: string): YamlScalar {
    const { text } = scalarText(node);
    if (tag === "!!str") return { ...node, type: "str", text };
    const resolved = resolvePlain(text);
    if (tag === `!!${resolved.type}`) return { ...node, ...resolved };
    if (tag !== "!!float" || !Number.isFinite(Number(text))) return { ...node, type: "str", text, unreadable: true };
    return { ...node, type: "float", text: floatText(Number(text)) };
  }

  private broken(start: number, end: number): YamlScalar {
    this.errors++;
    this.end = end;
    const { source } = this;
    const text = source.text.slice(start, end);
    return { kind: "scalar", source, start, end, style: "plain", type: "str", text, unreadable: true };
  }

  private blockScalar({ props, source: body, indent, offset }: CST.BlockScalar): YamlScalar {
    const start = this.base + offset;
    const written = props.map((token) => ("source" in token ? token.source : "")).join("");
    const end = start + written.length + body.length;
    const [, style, before, after] = /^([|>])(\d?)[-+]?(\d?)(?:[ \t]+(?:#.*)?)?\r?(?:\n|$)/.exec(written) ?? [];
    if (!style) return this.broken(start, end);
    const stated = Number(before || after);
    const column = stated ? indent + stated : (/^( *)[^ \r\n]/m.exec(body)?.[1]?.length ?? body.length);
    return this.scalar(style === "|" ? "literal" : "folded", start, end, false, column);
  }

  private alias(name: string, start: number): YamlNode {
    this.end = start + name.length + 1;
    const anchored = this.anchors.get(name);
    if (!anchored) return this.broken(start, this.end);
    this.aliased += anchored.size;
    if (this.aliased > limits.fileBytes) throw new LimitExceeded("The aliases of this file stand for more than 5 MB");
    return anchored.node;
  }

  /** `indent` is that of a block mapping, and -1 between brackets. */
  private entry(item: CST.CollectionItem, parent: YamlMap, indent: number): YamlEntry | undefined {
    const { start: before, key: keyToken, sep = none, value: token } = item;
    const inFlow = indent < 0;
    const colon = sep.find(({ type }) => type === "map-value-ind");
    if (!keyToken && !colon && !token) return undefined;
    const isExplicit = before.some(({ type }) => type === "explicit-key-ind");
    const written = keyToken ?? (colon ? undefined : token);
    const key = this.node(written, before, this.base + (colon?.offset ?? 0), inFlow);
    const start = written ? this.base + written.offset : key.start;
    const keyEnd = this.end;
    if (!inFlow && !isExplicit) {
      const isMisplaced = keyToken && "indent" in keyToken && keyToken.indent !== indent;
      if (!colon || !keyToken || isMisplaced) this.errors++;
      if (!colon || !keyToken) return undefined;
    }
    const isBlock = token?.type === "block-map" || token?.type === "block-seq";
    const isRunOn = isBlock && !isExplicit && !sep.some(({ type }) => type === "newline");
    const read = this.node(colon && token, sep, colon ? this.base + colon.offset + 1 : keyEnd, inFlow);
    const value = isRunOn ? this.broken(read.start, read.end) : read;
    const { end } = this;
    if (isRunOn) {
      const colonAt = Math.max(this.text.indexOf(":", read.start), read.start);
      this.badSpans.push({ start: read.start, end: lineEnd(this.text, Math.min(colonAt, end)), blank: "x" });
    }
    // A half-typed key runs on into the next one.
    const isHalfTyped = !inFlow && !isExplicit && this.text.slice(start, keyEnd).includes("\n");
    if (isHalfTyped) this.badSpans.push({ start, end: lineStart(this.text, keyEnd), blank: " " });
    if (key.kind !== "scalar" || isHalfTyped) {
      this.errors++;
      return undefined;
    }
    const alias = token?.type === "alias" ? { start: this.base + token.offset, end } : undefined;
    const entry: YamlEntry = { start, end, key, value, alias, parent };
    this.subjects?.push(entry);
    return entry;
  }

  private blockList({ items: written, offset, indent }: CST.BlockSequence): YamlList {
    const items: YamlNode[] = [];
    const start = this.base + offset;
    let end = start;
    for (const item of written) {
      const dash = item.start.find(({ type }) => type === "seq-item-ind");
      if (!dash && !item.value) continue;
      if (dash?.indent !== indent) this.errors++;
      const at = this.base + (dash?.offset ?? offset);
      items.push(this.node(item.value, item.start, at + 1));
      end = this.end;
      this.subjects?.push({ start: at, end });
    }
    this.end = end;
    return { kind: "list", source: this.source, start, end, flow: false, items };
  }

  private flowCollection(token: CST.FlowCollection): YamlNode {
    const start = this.base + token.offset;
    const isMap = token.start.source === "{";
    for (const [index, { start: before, key, sep, value }] of token.items.entries()) {
      const isEmpty = !key && !sep && !value;
      const commas = before.filter(({ type }) => type === "comma").length;
      if (commas > Math.min(index, 1) || (isEmpty ? index < token.items.length - 1 : index > 0 && commas === 0))
        this.errors++;
      else if (key && value && !sep?.some(({ type }) => type === "map-value-ind")) this.errors++;
      else if (value?.type === "block-map" || value?.type === "block-seq") this.errors++;
    }
    this.end = start + 1;
    const node: Writable<YamlMap | YamlList> = isMap
      ? this.map(start, true, (map, written) => this.addEntries(token.items, -1, map, written))
      : { kind: "list", source: this.source, start, end: start, flow: true, items: this.flowItems(token) };
    const [closer, ...rest] = token.end;
    if (closer?.source !== (isMap ? "}" : "]")) this.errors++;
    this.checkEnd(rest);
    node.end = closer ? this.base + closer.offset + 1 : Math.max(this.end, start + 1);
    this.end = node.end;
    return node;
  }

  private flowItems({ items }: CST.FlowCollection): YamlNode[] {
    return items.flatMap((item) => {
      const token = item.key ?? item.value;
      if (!token) return [];
      const start = this.base + token.offset;
      const node = item.sep?.some(({ type }) => type === "map-value-ind")
        ? this.map(start, true, (map, written) => this.addEntries([item], -1, map, written))
        : this.node(token, item.start, start, true);
      this.subjects?.push({ start, end: this.end });
      return [node];
    });
  }
}

export function isMergeKey({ key }: YamlEntry): boolean {
  return key.text === "<<" && key.style === "plain";
}

/** As PyYAML fills a dict: merged keys first, and a repeated key keeps its first position and its last value. */
function dictEntries(written: readonly YamlEntry[]): readonly YamlEntry[] {
  // Most mappings are small and plain, and a table for each would be most of the garbage.
  const isRepeat = (entry: YamlEntry, index: number): boolean =>
    written.findIndex(({ key }) => key.text === entry.key.text) < index;
  if (written.length <= 8 && !written.some(isMergeKey) && !written.some(isRepeat)) return written;
  const byKey = new Map<string, YamlEntry>();
  for (const entry of written) {
    if (!isMergeKey(entry)) continue;
    for (const merged of entry.value.kind === "list" ? entry.value.items.toReversed() : [entry.value]) {
      if (merged.kind === "map") for (const inner of merged.entries) byKey.set(inner.key.text, inner);
    }
  }
  let merges = false;
  for (const entry of written) {
    if (isMergeKey(entry)) merges = true;
    else byKey.set(entry.key.text, entry);
  }
  return merges || byKey.size < written.length ? [...byKey.values()] : written;
}
