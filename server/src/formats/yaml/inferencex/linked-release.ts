import { posix } from "node:path";
import type { ReleaseEvidence } from "../../../launch/release";
import { scalarAt, type YamlNode } from "../../../syntax/yaml/tree";
import { cached, memoized } from "../../../text/cached";
import { type FileSource, mappedText, originOf, type Source } from "../../../text/source";
import type { ReadContext } from "../../context";
import { asHint, releaseOfScalar } from "../../releases/image";
import { FileCache, summarizeYaml, YamlFileCache } from "../other-files";
import { projectOf, rowsOf } from "./rows";

/** What a row runs, and on which image. It holds no part of the master config's tree, which is large. */
interface Run {
  readonly scripts: readonly string[];
  readonly variant?: string;
  readonly release: ReleaseEvidence;
}

/** By the scripts and recipes that they may run. */
function runsOf(root: YamlNode): ReadonlyMap<string, readonly Run[]> {
  const runs = new Map<string, Run[]>();
  for (const { entry, scripts, recipe } of rowsOf(root)) {
    const image = releaseOfScalar(scalarAt(entry.value, "image"));
    if (!image) continue;
    const description = `${image.description} in ${posix.basename(image.place?.file ?? "")}`;
    // The image belongs to the master config, so upgrading a script does not move it.
    const run = { scripts, variant: recipe?.variant, release: { ...image, description, pin: undefined } };
    for (const file of recipe ? [...scripts, recipe.path] : scripts) cached(runs, file, () => []).push(run);
  }
  return runs;
}

/** The top-level entries of a master config, less those that cannot run a script for SGLang, which are most of them. */
function singleNodeEntries(file: FileSource): Source[] {
  // An alias may reach from one entry into another.
  if (/\s&\w/.test(file.text)) return [file];
  let start = 0;
  return file.text.split(/^(?=\w)/m).flatMap((text) => {
    const origin = originOf(file, start, start + text.length);
    start = origin.end;
    const mayRunScript = text.includes("sglang") && !/^ {2}multinode: true$/m.test(text);
    return mayRunScript ? mappedText([{ text, origin }]) : [];
  });
}

const allRuns = new YamlFileCache(runsOf, 8);
const entries = new FileCache(singleNodeEntries, 8);
/** An entry is parsed once a script is read that it may run. */
const runsOfEntry = memoized((entry: Source) => summarizeYaml(entry, runsOf));

function masterConfigsOf(project: string, { workspace }: ReadContext): FileSource[] {
  return [`${project}/configs`, `${project}/.github/configs`].flatMap((folder) =>
    workspace
      .list(folder)
      .filter((name) => /master\.ya?ml$/.test(name))
      .flatMap((name) => workspace.read(`${folder}/${name}`) ?? []),
  );
}

/** A script is named after the model, the precision and the GPU of the entries that run it. */
function runsOfScript(path: string, masterConfig: FileSource): Run[] {
  const named = posix.basename(path, ".sh").split("_").slice(0, 3);
  return entries
    .of(masterConfig)
    .filter(({ text }) => named.every((part) => text.includes(part)))
    .flatMap((entry) => runsOfEntry(entry)?.get(path) ?? []);
}

/** The release of the script being read, from the master config entries that run it. */
export function releaseOfScript(context: ReadContext): ReleaseEvidence | undefined {
  const project = projectOf(context.file);
  if (project === undefined || !context.file.includes("/single_node/")) return undefined;
  const path = context.file.slice(project.length + 1);
  const exists = (script: string): boolean =>
    script === path || context.workspace.read(`${project}/${script}`) !== undefined;
  const runs = masterConfigsOf(project, context).flatMap((each) => runsOfScript(path, each));
  return agreed(runs.filter(({ scripts }) => scripts.find(exists) === path));
}

/** Only a hint: whoever runs the recipe by hand may give its alias another image. */
export function releaseOfRecipe(variant: string | undefined, context: ReadContext): ReleaseEvidence | undefined {
  const project = projectOf(context.file);
  if (project === undefined) return undefined;
  const path = context.file.slice(project.length + 1);
  const runs = masterConfigsOf(project, context).flatMap((each) => allRuns.of(each)?.get(path) ?? []);
  const own = runs.filter((run) => run.variant === variant);
  const release = agreed(own.length > 0 ? own : runs);
  return release && asHint(release, release.description);
}

function agreed(runs: readonly Run[]): ReleaseEvidence | undefined {
  const releases = runs.map(({ release }) => release);
  const first = releases.find(({ kind }) => kind !== "unknown") ?? releases[0];
  if (!first || releases.every(({ kind, version }) => kind === first.kind && version === first.version)) return first;
  return asHint(first, `${first.description}, one of several that run this file`);
}
