import snippets from "../../../../syntaxes/snippets/recipes.json";
import { directiveMarker, directivesIn } from "../../launch/directive";
import type { LaunchContext } from "../../launch/launch";
import { parseYaml } from "../../syntax/yaml/parse";
import type { YamlNode } from "../../syntax/yaml/tree";
import type { FormatReader, ReadContext } from "../context";
import { type Format, hashComments } from "../format";
import { readCiRecipe } from "./ci-recipe";
import { readCompose } from "./compose";
import { readModelFile } from "./cookbook/model-file";
import { readOptimalConfigs } from "./cookbook/optimal-configs";
import { readEmbedded } from "./embedded";
import { readFlagStrings } from "./inferencex/flag-strings";
import { readMasterConfig } from "./inferencex/master-config";
import { readServerGroups } from "./miles-groups";
import { readRecipe } from "./srt-slurm/recipe";
import { readStandaloneConfig, sglangOnlyKey } from "./standalone-config";

/** Reads one document if it is of its format, and says whether it was. */
export type Recogniser = (root: YamlNode, launchContext: LaunchContext, context: ReadContext) => boolean;

/** The first that knows a document has it. */
const recognisers: readonly Recogniser[] = [
  readCiRecipe,
  readRecipe,
  readOptimalConfigs,
  readModelFile,
  readMasterConfig,
  readFlagStrings,
  readServerGroups,
  readCompose,
  readEmbedded,
  readStandaloneConfig,
];

const readYaml: FormatReader = (source, launchContext, context) => {
  const { documents, errors, repeatedKeys, comments, noBreakSpaces = [] } = parseYaml(source, directiveMarker);
  const { reading } = context;
  reading.syntaxErrors += errors;
  reading.repeatedKeys += repeatedKeys;
  for (const comment of comments) reading.directives.push(...directivesIn(comment));
  const before = reading.launches.length;
  for (const root of documents) recognisers.some((recognise) => recognise(root, launchContext, context));
  if (reading.launches.length === before) return;
  for (const word of noBreakSpaces) reading.observations.push({ kind: "pasted-program", word });
};

/** Files that need not name SGLang: `--config` files and the cookbook's. */
const marks = /model[-_]path|(?:tp|dp|ep|parallel)[-_]size|mem[-_]fraction|enable[-_]dp[-_]attention|^families:/m;

export const yaml: Format<"yaml"> = {
  id: "yaml",
  title: "YAML",
  read: readYaml,
  files: /\.ya?ml$/i,
  editorIds: ["yaml", "dockercompose", "github-actions-workflow"],
  editorExtensions: ["yaml", "yml"],
  marks: new RegExp(`${marks.source}|${sglangOnlyKey.source}`, "m"),
  fenceTags: /^ya?ml$/,
  fenceContent: /^\s*(?:apiVersion|services|sglang_config|containers):/m,
  guessOrder: 1,
  loadsFiles: true,
  comments: hashComments,
  completion: { forms: ["key", "word"], snippets },
};
