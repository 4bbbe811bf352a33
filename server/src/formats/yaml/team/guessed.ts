import { posix } from "node:path";
import { type LaunchContext, within } from "../../../launch/launch";
import { isMergeKey } from "../../../syntax/yaml/build";
import { entriesAt, entryOf, isNull, nodeAt, scalarAt, type YamlEntry, type YamlNode } from "../../../syntax/yaml/tree";
import { foldersAbove } from "../../../text/paths";
import { isDiffusion } from "../../commands/entry-points";
import { checkLaunchCount, type ReadContext } from "../../context";
import type { Recogniser } from "../index";
import { type Engine, engineNamed, engineOf, isForeign, isOnlySglangs, isSpecific, layerOf } from "./blocks";
import { factsOf, isFact, statesScenario, titleOf } from "./facts";
import {
  argumentsKey,
  defaultsKey,
  namesOtherEngine,
  namesSglang,
  otherProgramKey,
  sectionKey,
  sglangOnlyName,
  variantKey,
  variantsKey,
} from "./keys";
import { addTeamLaunch, countSettings, type Layer } from "./launch";
import { namesFlag, startsWithFlag } from "./settings";

/** Measurements, logs, schemas, imported catalogs and the like. They may quote a server's settings, but nobody edits those. */
export const recordMarks =
  /["\s](?:(?:mean|median|p99)_(?:ttft|tpot|itl|e2e_latency|e2el)(?:_ms)?|total_(?:in|out)put_tokens|max_total_num_tokens|traceEvents|lockfileVersion|formatVersion|architectures)"?:|"\$schema":\s*"https?:\/\/json-schema|"role":\s*"(?:user|assistant)"/;

/** A mapping, list or string of the document, with what surrounds it. */
interface Part {
  readonly node: YamlNode;
  readonly holder: YamlEntry | undefined;
  /** For an item of a list, that of the list. */
  readonly key: string;
  readonly engine: Engine;
}

/** What a part gives to the launches that are named in it. */
interface Inheritance {
  readonly layers: readonly Layer[];
  /** From the outermost. */
  readonly around: readonly Part[];
  readonly names: readonly string[];
}

interface Candidate extends Inheritance {
  readonly part: Part;
  /** One of several named launches. */
  readonly isVariant: boolean;
  readonly isNamedSglang?: boolean;
}

/** A team's own recipe, whose layout is guessed from its keys. */
export const readTeamRecipe: Recogniser = (root, outer, context) => {
  const text = root.source.text.slice(root.start, root.end);
  if (entryOf(root, "apiVersion") || !(namesSglang.test(text) || sglangOnlyName.test(text))) return false;
  const isWorkflow = entryOf(root, "jobs") && (entryOf(root, "True") ?? entryOf(root, "on"));
  if (isWorkflow || recordMarks.test(text) || isInChart(context)) return false;
  const path = context.file.slice(context.workspace.root.length);
  const top = partOf(root, undefined, "", engineNamed(posix.basename(path)));
  const found: Candidate[] = [];
  for (const candidate of candidatesIn(top, { layers: [], around: [], names: [] }, false)) {
    checkLaunchCount(found.length);
    countSettings(candidate.layers, context);
    found.push(candidate);
  }
  const hasOwnFlag = ({ layers }: Candidate): boolean => layers.some(({ settings }) => settings.some(isOnlySglangs));
  const variants = found.filter(({ isVariant }) => isVariant);
  const areVariantsOurs = !namesOtherEngine.test(text) && variants.some(hasOwnFlag);
  const launches = found.filter((candidate) => {
    const { part, layers, isVariant, isNamedSglang } = candidate;
    // Beside named launches, an anchor is there to be merged.
    const isTemplate =
      !isVariant && part.node.anchor !== undefined && (variants.length > 0 || /^(?:x-|[._])/.test(part.key));
    if (isTemplate && text.includes(`*${part.node.anchor}`)) return false;
    const settings = layers.flatMap((layer) => layer.settings);
    if (isDiffusion({ entry: "serve", words: settings.flatMap(({ words }) => words) }, path)) return false;
    // Engines borrow each other's flags.
    if (!isNamedSglang && settings.filter(isForeign).length >= Math.max(settings.filter(isOnlySglangs).length, 1))
      return false;
    const specific = settings.filter(isSpecific).length;
    const isArguments = argumentsKey.test(part.key) || layers.some(({ path }) => argumentsKey.test(path.at(-1) ?? ""));
    if (hasOwnFlag(candidate) || (isVariant && areVariantsOurs && specific > 0)) return true;
    return isNamedSglang && specific >= (isArguments ? 1 : 2);
  });
  for (const { part, layers, around, names, isNamedSglang } of launches) {
    const isCertain = isNamedSglang && layers.length === 1 && layers[0]?.isPassedOn;
    const guess =
      layers.length > 1 ? "these blocks are merged into one launch" : "these keys are passed to SGLang as flags";
    addTeamLaunch(
      {
        ...part,
        layers,
        variant: names.join("/") || undefined,
        launchContext: around.reduce<LaunchContext>((sum, { node, key }) => within(sum, factsOf(node, key)), outer),
        guess: isCertain ? undefined : `${guess}, which a layout in .launchlint.yaml can confirm`,
      },
      context,
    );
  }
  return launches.length > 0;
};

function isInChart({ file, workspace }: ReadContext): boolean {
  return foldersAbove(file).some((folder) => workspace.list(posix.normalize(folder)).includes("Chart.yaml"));
}

function partOf(node: YamlNode, holder: YamlEntry | undefined, key: string, outer: Engine): Part {
  return { node, holder, key, engine: engineOf(node, key, outer) };
}

function childrenOf({ node, holder, key, engine }: Part): Part[] {
  if (node.kind === "list")
    return startsWithFlag(node) ? [] : node.items.filter(isBlock).map((item) => partOf(item, holder, key, engine));
  const isEmptyVariant = ({ key, value }: YamlEntry): boolean => isNull(value) && variantKey.test(key.text);
  return entriesAt(node)
    .filter((entry) => (isBlock(entry.value) || isEmptyVariant(entry)) && !isMergeKey(entry))
    .filter((entry) => !namesFlag(entry) || /^(?:model|config)$/.test(entry.key.text))
    .map((entry) => partOf(entry.value, entry, entry.key.text, engine));
}

function isBlock(node: YamlNode): boolean {
  return node.kind !== "scalar" || startsWithFlag(node);
}

interface Contents {
  /** Its own flags and those of its sections. */
  readonly layers: Layer[];
  /** The part and its sections. */
  readonly parts: Part[];
  /** What is neither. */
  readonly others: Part[];
  /** Some of the flags are said to be SGLang's. */
  isNamedSglang?: boolean;
}

function contentsOf(
  part: Part,
  path: readonly string[] = [],
  into: Contents = { layers: [], parts: [], others: [] },
): Contents {
  const layer = layerOf(part.node, part.key, path, part.engine);
  if (layer) into.layers.push(layer);
  into.isNamedSglang ||= layer && part.engine === "sglang";
  into.parts.push(part);
  for (const child of childrenOf(part)) {
    const { key, node, engine } = child;
    const isSection =
      part.node.kind === "map" &&
      engine !== "other" &&
      (node.kind === "map" || startsWithFlag(node)) &&
      (sectionKey.test(key) || namesSglang.test(key)) &&
      ![variantKey, defaultsKey, otherProgramKey].some((pattern) => pattern.test(key));
    // Blocks that each set the same flag are not parts of one launch.
    const isRival =
      isSection &&
      node.kind === "map" &&
      !/^(?:extra|overrides)|[-_]overrides$/.test(key) &&
      repeats(child, into.layers);
    if (isSection && !isRival) contentsOf(child, [...path, key], into);
    else into.others.push(child);
  }
  return into;
}

function repeats({ node, key, engine }: Part, layers: readonly Layer[]): boolean {
  const taken = new Set(
    layers.flatMap(({ settings, path }) => (path.length > 0 ? settings.map(({ option }) => option) : [])),
  );
  return taken.size > 0 && layerOf(node, key, [key], engine)?.settings.some(({ option }) => taken.has(option)) === true;
}

function* candidatesIn(part: Part, given: Inheritance, isVariant: boolean): Generator<Candidate> {
  const own = contentsOf(part);
  const defaults = own.others.filter(isDefaults).map((each) => contentsOf(each));
  const inherited = defaults.filter(({ layers }) => layers.length > 0);
  const inner: Inheritance = {
    layers: [...given.layers, ...inherited.flatMap(({ layers }) => layers), ...own.layers],
    around: [...given.around, ...defaults.flatMap(({ parts }) => parts), ...own.parts],
    names: given.names,
  };
  const apart: Inheritance = { layers: [], around: [...given.around, part], names: given.names };
  let hasVariants = false;
  for (const child of [
    ...own.others.filter((each) => !isDefaults(each)),
    ...defaults.flatMap(({ others }) => others),
  ]) {
    const members = variantsIn(child, inherited.length > 0);
    if (!members) yield* candidatesIn(child, part.node.kind === "list" ? named(apart, child) : apart, false);
    // Among models or sizes, `base` and `default` may be launches themselves.
    const areScenarios = members?.some(({ key }) => variantKey.test(key));
    const isShared = (member: Part): boolean =>
      member !== child && isDefaults(member) && member.key !== "default" && (areScenarios || member.key !== "base");
    const shared = members?.filter(isShared) ?? [];
    const common = shared.flatMap((member) => contentsOf(member).layers);
    for (const member of members?.filter((each) => !shared.includes(each) && each.engine !== "other") ?? []) {
      hasVariants = true;
      const layers = [...inner.layers, ...common, ...extendedBy(member, child)];
      yield* candidatesIn(member, named({ ...inner, layers }, member), true);
    }
  }
  if (hasVariants || inner.layers.length === 0 || part.engine === "other") return;
  yield { ...inner, part, isVariant, isNamedSglang: part.engine === "sglang" || own.isNamedSglang };
}

/** One that has an anchor reaches only the launches that merge it. */
function isDefaults({ key, node, holder, engine }: Part): boolean {
  const isMerged = node.anchor !== undefined && !holder?.alias && node.source.text.includes(`*${node.anchor}`);
  return defaultsKey.test(key) && holder?.value === node && !isMerged && engine !== "other";
}

/** The launches that a part names, or is. */
function variantsIn(part: Part, isBesideDefaults: boolean): Part[] | undefined {
  const { node, key, holder, engine } = part;
  if (engine === "other" || (holder?.value === node && isFact(holder) && !variantsKey.test(key))) return undefined;
  if (variantKey.test(holder?.value === node ? key : (titleOf(node) ?? ""))) return [part];
  const children = childrenOf(part);
  const hasFlags = (each: Part): boolean => contentsOf(each).layers.length > 0;
  const isGroup = holder?.value === node && !layerOf(node, key, [], engine) && children.length > 0;
  if (isGroup && children.some((child) => variantKey.test(child.key) || variantKey.test(titleOf(child.node) ?? "")))
    return children;
  if (
    isGroup &&
    variantsKey.test(key) &&
    children.some(
      (child) => hasFlags(child) || statesScenario(child.node) || childrenOf(child).length > 0 || isBesideDefaults,
    )
  )
    return children;
  if (!isBesideDefaults || otherProgramKey.test(key) || /^(?:x-|[._])/.test(key)) return undefined;
  return hasFlags(part) ? [part] : isGroup && children.some(hasFlags) ? children : undefined;
}

/** The flags of the neighbours that a launch says it extends, the farthest first. */
function extendedBy(member: Part, group: Part): Layer[] {
  const chain: Part[] = [];
  for (let part: Part | undefined = member; part && chain.length < 8; ) {
    const name: string | undefined = (scalarAt(part.node, "extends") ?? scalarAt(part.node, "inherits"))?.text;
    const node: YamlNode | undefined = name === undefined ? undefined : nodeAt(group.node, name);
    part = node && name ? partOf(node, undefined, name, group.engine) : undefined;
    if (part) chain.unshift(part);
  }
  return chain.flatMap((part) => contentsOf(part).layers);
}

function named(inheritance: Inheritance, { node, holder, key }: Part): Inheritance {
  const name = holder?.value === node ? key : titleOf(node);
  return name ? { ...inheritance, names: [...inheritance.names, name] } : inheritance;
}
