import type { Action, Branch, Template } from "../../syntax/helm/template";
import type { YamlNode } from "../../syntax/yaml/tree";
import { overlap, type Place, type Span } from "../../text/place";
import { placeIn } from "../../text/source";

type IsTaken = (expansion: Place) => boolean;

/**
 * Whether anything but a launch reads a value or a helper. It goes by the text of all templates, since an install may
 * switch on what these values leave off.
 */
export function isReadElsewhere(
  edit: Place,
  values: YamlNode | undefined,
  templates: readonly Template[],
  isTaken: IsTaken,
): boolean {
  const place = ({ source, start, end }: Action): Place => placeIn(source, start, end);
  const actions = templates.flatMap((template) => template.actions);
  const helpers = templates.flatMap(({ definitions }) => [...definitions]);
  const holds = ({ head, end }: Branch, inner: Place): boolean => overlap({ ...place(head), end }, widened(inner));
  const isInSharedHelper = (at: Place, depth = 0): boolean =>
    helpers.some(
      ([name, helper]) =>
        holds(helper, at) &&
        actions.some((call) => call.tokens.some(({ text }) => text === `"${name}"`) && !isOnlyTaken(call, depth + 1)),
    );
  const isOnlyTaken = (action: Action, depth = 0): boolean =>
    depth < 4 && isTaken(place(action)) && !isInSharedHelper(place(action), depth);
  if (isInSharedHelper(edit)) return true;
  const paths = values && placeIn(values.source).file === edit.file ? pathsTo(widened(edit), values) : [];
  if (!paths) return true;
  const reads = ({ tokens }: Action): boolean => tokens.some(({ text }) => paths.some((path) => refersTo(text, path)));
  // A variable that holds the whole of a mapping shows what is read of it where it is used.
  const namesMapping = ({ tokens }: Action): boolean =>
    tokens[1]?.text === ":=" && !paths.some((path) => tokens.some(({ text }) => text.endsWith(`.${path.at(-1)}`)));
  const isHarmless = (branch: Branch): boolean => {
    const { keyword, tokens } = branch.head;
    if (keyword === "if") return tokens.every(({ text }) => /^(?:[.$()]|(?:and|or|not|empty)$)/.test(text));
    return actions.some((action) => holds(branch, place(action)) && isOnlyTaken(action));
  };
  return (
    actions.some((action) => reads(action) && !namesMapping(action) && !isOnlyTaken(action)) ||
    templates.some(({ branches }) => branches.some((branch) => reads(branch.head) && !isHarmless(branch)))
  );
}

/** An insertion belongs to the text before it. */
function widened(place: Place): Place {
  return place.start === place.end ? { ...place, start: place.start - 1 } : place;
}

/** The keys that lead to each value that a span touches. Undefined under an anchor, which other keys may repeat. */
function pathsTo(span: Span, node: YamlNode, path: readonly string[] = []): (readonly string[])[] | undefined {
  if (node.anchor) return undefined;
  const inner =
    node.kind === "map"
      ? node.written.map(({ key, value, start, end }) => ({ start, end, value, path: [...path, key.text] }))
      : node.kind === "list"
        ? node.items.map((value) => ({ start: value.start, end: value.end, value, path }))
        : [];
  const found = inner
    .filter(({ start, end }) => start < span.end && span.start < end)
    .map((each) => pathsTo(span, each.value, each.path));
  if (found.length === 0) return [path];
  return found.every((each) => each !== undefined) ? found.flat() : undefined;
}

/** Whether a reference may give the value at a path, or a mapping that holds it. */
function refersTo(token: string, path: readonly string[]): boolean {
  if (token.startsWith('"')) return token.slice(1, -1) === path.at(-1);
  const fields = /^[.$]/.test(token) ? token.split(".").slice(1).filter(Boolean) : [];
  const matchesAt = (names: readonly string[], from: number): boolean =>
    names.every((name, index) => path[from + index] === name);
  if (fields.includes("Values")) return matchesAt(fields.slice(fields.indexOf("Values") + 1), 0);
  return fields.length > 0 && path.some((_, from) => matchesAt(fields, from));
}
