import type { Language } from "./context";

/** Every file that can hold a launch or a launch-argument object has one of these; all others are never parsed. */
const marks = /sglang|server_args|router_args|ServerArgs|launchlint:/i;

/** Formats that need not name SGLang: `--config` files and the cookbook's. */
const yamlMarks = /model[-_]path|(?:tp|dp|ep|parallel)[-_]size|mem[-_]fraction|enable[-_]dp[-_]attention|^families:/m;

/** Keys of a `--config` file that other engines do not share. */
export const tellingConfigKey =
  /^["']?(?:model-path|[tdep]p-size|mem-fraction-static|enable-dp-attention|context-length|chunked-prefill-size|max-running-requests|max-total-tokens|disable-radix-cache|speculative-algorithm|(?:schedule|cuda-graph|disaggregation|hicache|deepep|[dn]sa)-[a-z])/m;

export function concernsSglang(text: string, language: Language): boolean {
  return marks.test(text) || (language === "yaml" && (yamlMarks.test(text) || tellingConfigKey.test(text)));
}

const byName: readonly (readonly [RegExp, Language])[] = [
  [/\.(?:sh|bash|zsh|sbatch|slurm|sub)$/i, "shell"],
  [/\.ya?ml$/i, "yaml"],
  [/\.(?:md|mdx|markdown)$/i, "markdown"],
  [/\.py$/i, "python"],
  [/(?:^|[/.])(?:dockerfile|containerfile)(?:[.-][^/]*)?$/i, "dockerfile"],
];

const byEditorLanguage: Readonly<Record<string, Language>> = {
  shellscript: "shell",
  sh: "shell",
  bash: "shell",
  yaml: "yaml",
  dockercompose: "yaml",
  "github-actions-workflow": "yaml",
  markdown: "markdown",
  mdx: "markdown",
  dockerfile: "dockerfile",
  python: "python",
};

export const editorLanguages: readonly string[] = Object.keys(byEditorLanguage);

/** The language of a file: by its name, else the editor's word for it, else its shebang. */
export function languageOf(path: string, text: string, editorLanguage = ""): Language | undefined {
  const named = byName.find(([pattern]) => pattern.test(path))?.[1];
  if (named) return named;
  if (Object.hasOwn(byEditorLanguage, editorLanguage)) return byEditorLanguage[editorLanguage];
  if (/^#![^\n]*\b(?:ba|z|da|k)?sh\b/.test(text)) return "shell";
  return /^#![^\n]*\bpython/.test(text) ? "python" : undefined;
}
