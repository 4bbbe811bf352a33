import {
  entriesAt,
  entryOf,
  itemsAt,
  scalarAt,
  type YamlEntry,
  type YamlNode,
  type YamlScalar,
} from "../../../syntax/yaml/tree";

/** One item of a `search-space` in a master config. */
export interface Row {
  /** The top-level entry that it belongs to. */
  readonly entry: YamlEntry;
  readonly node: YamlNode;
  readonly scenario: string;
  /** Where the script that runs it may be, from the project's root. The first that exists is the one. */
  readonly scripts: readonly string[];
  readonly recipe?: RecipeReference;
}

interface RecipeReference {
  /** From the project's root. */
  readonly path: string;
  /** srtctl's suffix, where the row selects one variant. */
  readonly variant?: string;
  readonly setting: YamlScalar;
}

const frameworks = new Set(["sglang", "dynamo-sglang", "sglang-disagg"]);

export function isMasterConfig(root: YamlNode): boolean {
  return entriesAt(root).some(
    ({ value }) => entryOf(value, "framework") && entryOf(value, "scenarios") && entryOf(value, "image"),
  );
}

/** The rows that run SGLang. */
export function rowsOf(root: YamlNode): Row[] {
  return entriesAt(root)
    .filter(({ value }) => frameworks.has(scalarAt(value, "framework")?.text ?? ""))
    .flatMap((entry) =>
      entriesAt(entry.value, "scenarios").flatMap((scenario) =>
        itemsAt(scenario.value)
          .flatMap((lengths) => itemsAt(lengths, "search-space"))
          .map((node) => ({
            entry,
            node,
            scenario: scenario.key.text,
            scripts: scriptsOf(entry.value, scenario.key.text, node),
            recipe: recipeOf(node),
          })),
      ),
    );
}

function scriptsOf(entry: YamlNode, scenario: string, row: YamlNode): string[] {
  const [model, precision, runner] = ["model-prefix", "precision", "runner"].map((key) => scalarAt(entry, key)?.text);
  if (!model || !precision || !runner || entryOf(row, "prefill")) return [];
  const folder = scenario.startsWith("agentic") ? "agentic" : scenario.replaceAll("-", "_");
  const gpu = runner.replace(/^cluster:|-.*/g, "");
  const stem = `benchmarks/single_node/${folder}/${model}_${precision}_${gpu}`;
  const suffix = scalarAt(row, "spec-decoding")?.text === "mtp" ? "_mtp.sh" : ".sh";
  return [`${stem}_sglang${suffix}`, stem + suffix];
}

function recipeOf(row: YamlNode): RecipeReference | undefined {
  for (const setting of ["prefill", "decode"].flatMap((role) => itemsAt(row, role, "additional-settings"))) {
    if (setting.kind !== "scalar") continue;
    const [, path, selector] = /^CONFIG_FILE=recipes\/([^:]+)(?::(.*))?$/.exec(setting.text) ?? [];
    const variant = selector?.replace(/^(?:zip_)?override_/, "").replace(/\[(\d+)\]$/, "_$1");
    if (path) return { path: `benchmarks/multi_node/srt-slurm-recipes/${path}`, variant, setting };
  }
  return undefined;
}

/** The root of the InferenceX checkout that holds a master config, or a script or recipe that one may run. */
export function projectOf(file: string): string | undefined {
  return /^(.*?)\/(?:(?:\.github\/)?configs\/[^/]+$|benchmarks\/(?:single|multi)_node\/)/.exec(file)?.[1];
}
