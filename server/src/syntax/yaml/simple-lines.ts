import type { CST } from "yaml";
import { limits } from "../../text/limits";

/*
 * A short cut past the `yaml` package's parser, which would take most of the time of a check. It knows only the
 * commonest YAML, a key or an item a line, and gives up at anything else, valid or not. The tests hold it to the package.
 */

const longestLine = 2000;
const quoted = String.raw`"(?:[^"\\\r]|\\.)*"|'(?:[^'\r]|'')*'`;
const plain = String.raw`(?:[\w./+$~(]|-(?=\S))(?:[^\s:]|:(?=\S)| +(?=[^\s#:]))*`;
const linePattern = new RegExp(
  String.raw`^( *)(- +)?(?:(\w[\w./-]*|<<):(?: +(&[\w-]+))?(?: +|(?=\r?$)))?(${plain}|${quoted}|\*[\w-]+|[[{][^#]*[\]}])? *(?:(?<![^ ])(#.*))?\r?$`,
);
const flowScalar = new RegExp(String.raw`-{0,2}[\w./][\w./=+-]*|${quoted}`, "y");

type Block = CST.BlockMap | CST.BlockSequence;

function mark(type: CST.SourceToken["type"], offset: number, indent: number, source: string): CST.SourceToken {
  return { type, offset, indent, source };
}

const scalarTypes = new Map<string, CST.FlowScalar["type"]>([
  ['"', "double-quoted-scalar"],
  ["'", "single-quoted-scalar"],
  ["*", "alias"],
]);

function scalar(source: string, offset: number, indent: number): CST.FlowScalar {
  return { type: scalarTypes.get(source.charAt(0)) ?? "scalar", offset, indent, source };
}

/** The package's syntax tree of the text, less its white space. Undefined unless every line is simple. */
export function simpleDocument(text: string): CST.Document | undefined {
  const comments: CST.SourceToken[] = [];
  const open: Block[] = [];
  /** The last key, while its value may still follow on the next line. */
  let pending: { sep: CST.SourceToken[]; value?: CST.Token } | undefined;
  const enter = (type: Block["type"], offset: number, indent: number): Block => {
    const block: Block = { type, offset, indent, items: [] };
    open.push(block);
    return block;
  };
  let next = 0;
  for (const line of text.split("\n")) {
    const start = next;
    next += line.length + 1;
    const found = line.length > longestLine || open.length >= limits.nesting - 20 ? null : linePattern.exec(line);
    if (!found) return undefined;
    const [, margin = "", dash, key, anchor, written, comment] = found;
    if (comment)
      comments.push(mark("comment", start + line.indexOf(comment, line.length - comment.length - 1), 0, comment));
    if (!dash && !key && !written) continue;
    if (!key && !(dash && written)) return undefined;
    const indent = margin.length;
    const column = indent + (dash?.length ?? 0);
    const type = dash ? "block-seq" : "block-map";
    let block = open.at(-1);
    if (!block) block = enter(type, start + indent, indent);
    else if (pending && (indent > block.indent || (dash && indent === block.indent))) {
      pending.sep.push(mark("newline", start - 1, indent, "\n"));
      pending.value = block = enter(type, start + indent, indent);
    }
    while (block && (block.indent > indent || (block.type === "block-seq" && !dash))) {
      open.pop();
      block = open.at(-1);
    }
    if (block?.indent !== indent || block.type !== type) return undefined;
    const afterKey = key ? column + key.length + 1 : column;
    const anchorAt = anchor ? line.indexOf(anchor, afterKey) : afterKey;
    const valueAt = written ? line.indexOf(written, anchorAt + (anchor?.length ?? 0)) : 0;
    const value = written ? inlineValue(written, start + valueAt, column) : undefined;
    if (written && !value) return undefined;
    pending = undefined;
    if (block.type === "block-seq") {
      const { items } = block;
      if (key) block = enter("block-map", start + column, column);
      items.push({ start: [mark("seq-item-ind", start + indent, indent, "-")], value: key ? block : value });
    }
    if (key && block.type === "block-map") {
      const sep = [mark("map-value-ind", start + afterKey - 1, column, ":")];
      if (anchor) sep.push(mark("anchor", start + anchorAt, column, anchor));
      const item = { start: [], key: scalar(key, start + column, column), sep, value };
      block.items.push(item);
      if (!value) pending = item;
    }
  }
  return open[0] && { type: "document", offset: 0, start: [], value: open[0], end: comments };
}

function inlineValue(written: string, offset: number, indent: number): CST.Token | undefined {
  if (!written.startsWith("[") && !written.startsWith("{")) return scalar(written, offset, indent);
  let at = 0;
  const take = (symbol: string, type: CST.SourceToken["type"]): CST.SourceToken | undefined => {
    while (written[at] === " ") at++;
    if (!written.startsWith(symbol, at)) return undefined;
    const token = mark(type, offset + at, indent, symbol.trim());
    for (at += symbol.length; written[at] === " "; ) at++;
    return token;
  };
  const read = (depth: number): CST.Token | undefined => {
    const opener = take("[", "flow-seq-start") ?? take("{", "flow-map-start");
    if (!opener) {
      flowScalar.lastIndex = at;
      const source = flowScalar.exec(written)?.[0];
      at += source?.length ?? 0;
      return source ? scalar(source, offset + at - source.length, indent) : undefined;
    }
    const isMap = opener.source === "{";
    const items: CST.CollectionItem[] = [];
    while (depth < 10) {
      const closer = isMap ? take("}", "flow-map-end") : take("]", "flow-seq-end");
      if (closer)
        return { type: "flow-collection", offset: opener.offset, indent, start: opener, items, end: [closer] };
      const comma = items.length > 0 ? take(",", "comma") : undefined;
      const key = isMap ? read(depth + 1) : undefined;
      const colon = key && take(": ", "map-value-ind");
      const value = (comma || items.length === 0) && (colon || !isMap) ? read(depth + 1) : undefined;
      if (!value) break;
      items.push({ start: comma ? [comma] : [], key, sep: colon && [colon], value });
    }
    return undefined;
  };
  const token = read(0);
  return at === written.length ? token : undefined;
}
