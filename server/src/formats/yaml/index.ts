import snippets from "../../../../syntaxes/snippets/recipes.json";
import { directiveMarker, directivesIn } from "../../launch/directive";
import type { LaunchContext } from "../../launch/launch";
import { type ParsedYaml, parseJson, parseYaml } from "../../syntax/yaml/parse";
import type { YamlNode } from "../../syntax/yaml/tree";
import type { FormatReader, ReadContext } from "../context";
import { type Format, hashComments } from "../format";
import { chartOf } from "../helm/chart";
import { readChart } from "../helm/index";
import { readCiRecipe } from "./ci-recipe";
import { readCompose } from "./compose";
import { readModelFile } from "./cookbook/model-file";
import { readOptimalConfigs } from "./cookbook/optimal-configs";
import { readDebugConfigurations, readTasks } from "./debug-configurations";
import { readEmbedded } from "./embedded";
import { readFlagStrings } from "./inferencex/flag-strings";
import { readMasterConfig } from "./inferencex/master-config";
import { readServerGroups } from "./miles-groups";
import { readRecipe } from "./srt-slurm/recipe";
import { readStandaloneConfig, sglangOnlyKey } from "./standalone-config";
import { readDeclaredLayout } from "./team/declared";
import { readTeamRecipe } from "./team/guessed";
import { sglangOnlyName } from "./team/keys";
import { readTrainerConfig } from "./trainers";

/** Reads one document if it is of its format, and says whether it was. */
export type Recogniser = (root: YamlNode, launchContext: LaunchContext, context: ReadContext) => boolean;

/** The first that knows a document has it. */
const recognisers: readonly Recogniser[] = [
  readDeclaredLayout,
  readDebugConfigurations,
  readTasks,
  readCiRecipe,
  readRecipe,
  readOptimalConfigs,
  readModelFile,
  readMasterConfig,
  readFlagStrings,
  readServerGroups,
  readCompose,
  readEmbedded,
  readTrainerConfig,
  readStandaloneConfig,
  readTeamRecipe,
];

const readYaml: FormatReader = (source, launchContext, context) => {
  if (readChart(source, launchContext, context)) return;
  readDocuments(parseYaml(source, directiveMarker), recognisers, launchContext, context);
};

/** `--config` takes no JSON. */
const jsonRecognisers = recognisers.filter((recognise) => recognise !== readStandaloneConfig);

export const readJson: FormatReader = (source, launchContext, context) =>
  readDocuments(parseJson(source, directiveMarker), jsonRecognisers, launchContext, context);

function readDocuments(
  parsed: ParsedYaml,
  among: readonly Recogniser[],
  launchContext: LaunchContext,
  context: ReadContext,
): void {
  const { documents, errors, repeatedKeys, comments, noBreakSpaces = [] } = parsed;
  const { reading } = context;
  reading.syntaxErrors += errors;
  reading.repeatedKeys += repeatedKeys;
  for (const comment of comments) reading.directives.push(...directivesIn(comment));
  const before = reading.launches.length;
  for (const root of documents) among.some((recognise) => recognise(root, launchContext, context));
  if (reading.launches.length === before) return;
  for (const word of noBreakSpaces) reading.observations.push({ kind: "pasted-program", word });
}

/** Files that need not name SGLang: `--config` files and the cookbook's. */
const marks = /model[-_]path|(?:tp|dp|ep|parallel)[-_]size|mem[-_]fraction|enable[-_]dp[-_]attention|^families:/m;

export const yaml: Format<"yaml"> = {
  id: "yaml",
  title: "YAML",
  read: readYaml,
  files: /\.ya?ml$/i,
  editorIds: ["yaml", "dockercompose", "github-actions-workflow"],
  editorExtensions: ["yaml", "yml"],
  marks: new RegExp(`${marks.source}|${sglangOnlyKey.source}|${sglangOnlyName.source}`, "m"),
  fenceTags: /^ya?ml$/,
  fenceContent: /^\s*(?:apiVersion|services|sglang_config|containers):/m,
  guessOrder: 1,
  mayLaunch: (source, workspace) => chartOf(source, workspace) !== undefined,
  loadsFiles: true,
  comments: hashComments,
  completion: { forms: ["key", "word"], snippets },
};
