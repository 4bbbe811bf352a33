import { posix } from "node:path";
import type { ReleaseEvidence } from "../../launch/release";
import { scalarAt, type YamlNode } from "../../readers/yaml/tree";
import type { ReadContext } from "../context";
import { asHint, releaseOfScalar } from "../image-release";
import { YamlFiles } from "../yaml-files";
import { projectOf, rowsOf } from "./rows";

/** What a row runs, and on which image. It holds no part of the master config's tree, which is large. */
interface Run {
  readonly scripts: readonly string[];
  readonly recipe?: string;
  readonly variant?: string;
  readonly release: ReleaseEvidence;
}

function runsOf(root: YamlNode): Run[] {
  return rowsOf(root).flatMap(({ entry, scripts, recipe }) => {
    const image = releaseOfScalar(scalarAt(entry.value, "image"));
    if (!image) return [];
    const description = `${image.description} in ${posix.basename(image.place?.file ?? "")}`;
    // The image belongs to the master config, so upgrading a script does not move it.
    return [
      { scripts, recipe: recipe?.path, variant: recipe?.variant, release: { ...image, description, pin: undefined } },
    ];
  });
}

/** The text with the entries that cannot run a script for SGLang, which are most of it, as comments of the same length. */
function singleNodeEntries(text: string): string {
  if (/\s&\w/.test(text)) return text;
  const mayRunScript = (entry: string): boolean => entry.includes("sglang") && !/^ {2}multinode: true$/m.test(entry);
  return text
    .split(/^(?=\w)/m)
    .map((entry) => (mayRunScript(entry) || entry.length < 2 ? entry : `${"#".repeat(entry.length - 1)}\n`))
    .join("");
}

const allRuns = new YamlFiles(runsOf, 8);
const singleNodeRuns = new YamlFiles(runsOf, 8, singleNodeEntries);

function runsIn(project: string, masterConfigs: YamlFiles<Run[]>, { workspace }: ReadContext): Run[] {
  return [`${project}/configs`, `${project}/.github/configs`].flatMap((folder) =>
    workspace.list(folder).flatMap((name) => {
      const source = /master\.ya?ml$/.test(name) ? workspace.read(`${folder}/${name}`) : undefined;
      return (source && masterConfigs.of(source)) ?? [];
    }),
  );
}

/** The release of the script being read, from the master config entries that run it. */
export function releaseOfScript(context: ReadContext): ReleaseEvidence | undefined {
  const project = projectOf(context.file);
  if (project === undefined || !context.file.includes("/single_node/")) return undefined;
  const path = context.file.slice(project.length + 1);
  const exists = (script: string): boolean =>
    script === path || context.workspace.read(`${project}/${script}`) !== undefined;
  return agreed(
    runsIn(project, singleNodeRuns, context).filter(
      ({ scripts }) => scripts.includes(path) && scripts.find(exists) === path,
    ),
  );
}

/** Only a hint: whoever runs the recipe by hand may give its alias another image. */
export function releaseOfRecipe(variant: string | undefined, context: ReadContext): ReleaseEvidence | undefined {
  const project = projectOf(context.file);
  if (project === undefined) return undefined;
  const runs = runsIn(project, allRuns, context).filter(({ recipe }) => `${project}/${recipe}` === context.file);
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
