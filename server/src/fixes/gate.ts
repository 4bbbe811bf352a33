import { type Argument, wordsOf } from "../launch/binding";
import type { BoundLaunch } from "../launch/bound-launch";
import type { Condition } from "../launch/launch";
import { jsonDumps } from "../readers/yaml/python";
import { entriesAt, itemsAt, type YamlNode } from "../readers/yaml/tree";
import { indentationAt } from "../text/lines";
import { editAt, type Origin, traceTo } from "../text/source";
import { entryOrigin, insertInOwnBlock, pairSite, removeEntries } from "./pair-writer";
import { insertLinesAbove, removeShellWords, shellGap, shellOrigins, shellSite } from "./shell-writer";
import { insertAt, joinNeighbours, textAt, together, type Way } from "./ways";
import { yamlString } from "./yaml-text";

type Selector = NonNullable<Condition["selects"]>;

/** In a script: narrows the test that the arguments are under, or else puts them under a test of their own. */
export function gateInShell(gated: readonly Argument[], branch: Condition | undefined): Way[] {
  const selector = branch?.selects;
  if (!selector?.values.every((value) => /^[\w.*-]+$/.test(value))) return [];
  const guards = gated.map(({ word }) => shellSite(word)?.guard);
  return [together(guards.map((guard) => guard && narrowed(guard, selector))), throughVariable(gated, selector)];
}

function exclusion({ variable, values }: Selector): string {
  return values.map((value) => `$${variable} != ${value}`).join(" && ");
}

function portableExclusion(selector: Selector): string {
  if (selector.values.some((value) => value.includes("*"))) return `[[ ${exclusion(selector)} ]]`;
  return selector.values.map((value) => `[ "$${selector.variable}" != ${value} ]`).join(" && ");
}

function narrowed(guard: Origin, selector: Selector): Way {
  const test = textAt(guard).replace(/[\s;]+$/, "");
  if (!test.startsWith("[[")) return insertAt(guard, guard.start + test.length, ` && ${portableExclusion(selector)}`);
  const isConjunction = test.indexOf("]]") === test.length - 2 && !test.includes("||");
  return isConjunction
    ? insertAt(guard, guard.start + test.slice(0, -2).trimEnd().length, ` && ${exclusion(selector)}`)
    : insertAt(guard, guard.start + test.length, ` && [[ ${exclusion(selector)} ]]`);
}

/** The arguments move into a variable that stands where the first of them stood. */
function throughVariable(gated: readonly Argument[], selector: Selector): Way {
  const site = shellSite(gated[0]?.word);
  const script = site?.statement?.source;
  const inScript = (shellOrigins(gated.flatMap(wordsOf)) ?? []).map((at) => script && traceTo(at, script, "use"));
  if (!site?.statement || !inScript.every((origin) => origin !== undefined)) return undefined;
  const stretches = joinNeighbours(inScript, shellGap);
  const first = stretches.find(({ start }) => start === inScript[0]?.start);
  const others = stretches.filter((stretch) => stretch !== first);
  if (!first) return undefined;
  const { text } = first.source;
  let name = "DP_ATTENTION_ARGS";
  while (text.includes(name)) name += "_2";
  const words = [first, ...others]
    .map(textAt)
    .join(" ")
    .replace(/(?:\s|\\\r?\n)+/g, " ");
  const asArray = site.holder !== "string" && !/^#!\S*(?:\/| )sh\b/.test(text);
  const [empty, full] = asArray ? ["()", `(${words})`] : ['""', `"${words.replaceAll('"', "")}"`];
  return together([
    insertLinesAbove(site.statement, [
      `${name}=${empty}`,
      `if ${portableExclusion(selector)}; then ${name}=${full}; fi`,
    ]),
    editAt(first, asArray ? `"\${${name}[@]}"` : `$${name}`),
    removeShellWords(others),
  ]);
}

/** In YAML: moves the keys out of the shared block, into the blocks of the launches that are to keep them. */
export function gateInYaml(gated: readonly Argument[], keepers: readonly BoundLaunch[]): Way {
  const entries = gated.flatMap(({ word }) => pairSite(word)?.entry ?? []);
  if (entries.length < gated.length) return undefined;
  const copies = keepers.map(({ written }) => {
    const used = new Set(written.words.map((word) => pairSite(word)?.entry));
    const pairs = entries.filter((entry) => used.has(entry)).map((entry) => textAt(entryOrigin(entry)));
    return pairs.length === 0 ? [] : insertInOwnBlock(written, pairs);
  });
  return together([removeEntries(entries), ...copies]);
}

/** In a cookbook model file: gives the hardware block a list of its own, in which only some configurations have the keys. */
export function gateByOwnList(
  gated: readonly Argument[],
  { written }: BoundLaunch,
  keepers: readonly BoundLaunch[],
): Way {
  const entries = gated.flatMap(({ word }) => pairSite(word)?.entry ?? []);
  const [first, ...others] = entries;
  const list = written.sharedList?.entry;
  if (!first || !list || entries.length < gated.length || entries.some(({ parent }) => parent !== first.parent))
    return undefined;
  const keeping = keepers.filter((keeper) => keeper.words.some((word) => pairSite(word)?.entry === first));
  const items = itemsAt(list.value).map((item) => {
    const moved = keeping.some((keeper) => keeper.written.sharedList?.item === item) ? entries : [];
    const pairs = new Map([...entriesAt(item), ...moved].map(({ key, value }) => [key.text, inFlow(value)]));
    return `{${[...pairs].map(([key, value]) => `${yamlString(key)}: ${value}`).join(", ")}}`;
  });
  const column = indentationAt(first.key.source.text, first.start);
  const value = first.parent.flow ? ` [${items.join(", ")}]` : items.map((item) => `\n${column}  - ${item}`).join("");
  return together([editAt(entryOrigin(first), `${list.key.text}:${value}`), removeEntries(others)]);
}

function inFlow(node: YamlNode): string {
  return node.kind === "scalar" && node.type === "str" ? yamlString(node.text) : jsonDumps(node);
}
