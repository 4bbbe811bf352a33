/** The families for which SGLang has rules of their own. `other` is a model that we know to have none that we use. */
export type ModelFamily = "deepseek-v4" | "dsa" | "gpt-oss" | "qwen-hybrid" | "llama4" | "muse-glimmer" | "other";

export interface Model {
  readonly family: ModelFamily;
  /** For a reader: `DeepSeek-V4`. */
  readonly label: string;
  /** DeepSeek-style attention. */
  readonly mla: boolean;
  /** Whether it has expert layers, where the name tells. */
  readonly moe?: boolean;
  /** Its own context length, where the whole line of models shares one. */
  readonly context?: number;
  /** Its attention heads, where the whole line of models shares a count. */
  readonly heads?: number;
  /** It may choose a page size by rules that we do not follow. */
  readonly ownPages?: boolean;
  /** No model of the line has draft layers of its own. */
  readonly lacksDraft?: boolean;
}

const deepSeek = { mla: true, moe: true, context: 163840, heads: 128 };
const llama = { label: "Llama", mla: false, moe: false, lacksDraft: true };

/** Matched against a name in lower case, with `-` for `_`. A name that fits two lines is not trusted. */
const lines: readonly (readonly [RegExp, Model])[] = [
  [/\b(?:deepseek|ds)-?v4(?![.\d])/, { family: "deepseek-v4", label: "DeepSeek-V4", mla: true, moe: true }],
  [/\b(?:deepseek|ds)-?v3[.-]?2\b/, { family: "dsa", label: "DeepSeek-V3.2", ...deepSeek }],
  [/\bglm-?5(?:\.[12])?(?![.\w])/, { family: "dsa", label: "GLM-5", mla: true, moe: true }],
  [/\b(?:deepseek|ds)-?(?:r1|v3(?:\.1)?(?!-2\b))(?![.\w])/, { family: "other", label: "DeepSeek", ...deepSeek }],
  [/\bkimi-?k2(?:\.[56])?(?![.\w])/, { family: "other", label: "Kimi K2", mla: true, moe: true, heads: 64 }],
  [/\bgpt-?oss\b/, { family: "gpt-oss", label: "gpt-oss", mla: false, moe: true, context: 131072, heads: 64 }],
  [/\bqwen-?3(?:\.[56]\b|-(?:coder-)?next\b)/, { family: "qwen-hybrid", label: "Qwen3.5", mla: false, ownPages: true }],
  [/\bmuse-?glimmer\b/, { family: "muse-glimmer", label: "Muse Glimmer", mla: false, ownPages: true }],
  [
    /\bqwen-?(?:2(?:\.5)?|3)-(?:coder-)?(?!5-)[\d.]+b\b/,
    { family: "other", label: "Qwen", mla: false, lacksDraft: true },
  ],
  [/\bllama-?3\.[13]\b/, { family: "other", ...llama, context: 131072 }],
  [/\bllama-?(?:2|3(?:\.2)?)-\d+b\b(?!-vision)/, { family: "other", ...llama }],
  [/\bllama-?4-(?:scout|maverick)\b/, { family: "llama4", label: "Llama 4", mla: false, moe: true }],
  [/\bglm-?4\.[567](?![.\w]|-flash)/, { family: "other", label: "GLM-4", mla: false, moe: true }],
  [/\bminimax-?m2(?:\.\d)?(?![.\w])/, { family: "other", label: "MiniMax-M2", mla: false, moe: true }],
  [/\bminimax-?m3\b/, { family: "other", label: "MiniMax-M3", mla: false, moe: true, ownPages: true }],
];

/** Words that say the weights have another architecture than the model that they are named after. */
const derived = /distill|draft|eagle|dflash|dspark|nextn|nemotron|\b(?:tiny|lora|ocr|vl|embedding|reranker)\b/;

const distilled: Model = { family: "other", label: "a DeepSeek-R1 distillation", mla: false, moe: false };

/** The model that a repository id or a path names. Only the last part counts, as folders above it may hold anything. */
export function modelNamed(path: string): Model | undefined {
  const folder = path.replace(/\/+$/, "").replace(/\/snapshots\/[^/]+$/, "");
  const name = folder
    .slice(folder.lastIndexOf("/") + 1)
    .toLowerCase()
    .replaceAll("_", "-");
  if (name.length > 200 || /[$`{]/.test(name)) return undefined;
  if (/\bdeepseek-r1-(?:distill-(?:qwen|llama)|0528-qwen3)-[\d.]+b\b/.test(name)) return distilled;
  if (derived.test(name)) return undefined;
  const [only, ...others] = lines.filter(([pattern]) => pattern.test(name)).map(([, model]) => model);
  if (!only || others.length > 0) return undefined;
  if (only.mla && /qwen|llama/.test(name)) return undefined;
  return only.label.startsWith("Qwen") && /\db-a\d/.test(name) ? { ...only, moe: true } : only;
}
