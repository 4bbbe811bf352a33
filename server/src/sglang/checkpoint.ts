/** What the configuration of a published checkpoint says, where the name leaves no doubt about which one it is. */
export interface Checkpoint {
  /** The repository's name, as written. */
  readonly name: string;
  /** Whether the path is the repository itself, rather than a copy that may have been edited or converted. */
  readonly isOriginal: boolean;
  readonly heads: number;
  readonly context?: number;
  /** The width of one expert, if its weights are FP8 in blocks of `fp8Block`. */
  readonly fp8ExpertWidth?: number;
}

export const fp8Block = 128;

interface Facts {
  readonly heads: number;
  readonly context?: number;
  readonly expertWidth?: number;
  /** Published as FP8, without the name saying so. */
  readonly isFp8?: boolean;
}

/** By owner, the whole names of repositories less a `-FP8` at the end, in lower case. */
const published: Readonly<Record<string, readonly (readonly [RegExp, Facts])[]>> = {
  qwen: [
    [/^qwen2\.5-0\.5b(?:-instruct)?$/, { heads: 14, context: 32768 }],
    [/^qwen2\.5-1\.5b(?:-instruct)?$/, { heads: 12 }],
    [/^qwen2\.5-3b(?:-instruct)?$/, { heads: 16, context: 32768 }],
    [/^qwen2\.5-7b-instruct$/, { heads: 28, context: 32768 }],
    [/^qwen2\.5-(?:14|32)b-instruct$/, { heads: 40, context: 32768 }],
    [/^qwen2\.5-7b$/, { heads: 28 }],
    [/^qwen2\.5-(?:14|32)b$/, { heads: 40 }],
    [/^qwen2\.5-72b-instruct$/, { heads: 64, context: 32768 }],
    [/^qwen3-(?:0\.6|1\.7)b$/, { heads: 16, context: 40960 }],
    [/^qwen3-[48]b$/, { heads: 32, context: 40960 }],
    [/^qwen3-14b$/, { heads: 40, context: 40960 }],
    [/^qwen3-32b$/, { heads: 64, context: 40960 }],
    [/^qwen3-30b-a3b$/, { heads: 32, context: 40960, expertWidth: 768 }],
    [/^qwen3-30b-a3b-(?:instruct|thinking)-2507$/, { heads: 32, context: 262144, expertWidth: 768 }],
    [/^qwen3-235b-a22b$/, { heads: 64, context: 40960, expertWidth: 1536 }],
    [/^qwen3-235b-a22b-(?:instruct|thinking)-2507$/, { heads: 64, context: 262144, expertWidth: 1536 }],
    [/^qwen3-next-80b-a3b-(?:instruct|thinking)$/, { heads: 16, context: 262144, expertWidth: 512 }],
    [/^qwen3\.[56]-35b-a3b$/, { heads: 16, context: 262144, expertWidth: 512 }],
  ],
  "meta-llama": [
    [/^(?:meta-)?llama-3\.1-8b(?:-instruct)?$/, { heads: 32, context: 131072 }],
    [/^(?:meta-)?llama-3\.[13]-70b(?:-instruct)?$/, { heads: 64, context: 131072 }],
    [/^meta-llama-3-8b(?:-instruct)?$/, { heads: 32, context: 8192 }],
    [/^llama-3\.2-3b(?:-instruct)?$/, { heads: 24, context: 131072 }],
  ],
  "deepseek-ai": [
    [/^deepseek-(?:r1(?:-0528)?|v3(?:-0324|\.1)?)$/, { heads: 128, context: 163840, expertWidth: 2048, isFp8: true }],
  ],
  minimaxai: [[/^minimax-m2(?:\.[157])?$/, { heads: 48, expertWidth: 1536, isFp8: true }]],
  openai: [[/^gpt-oss-(?:20|120)b$/, { heads: 64, context: 131072 }]],
};

export function checkpointAt(path: string): Checkpoint | undefined {
  const name = path.replace(/\/+$/, "").split("/").at(-1) ?? "";
  const plain = name.toLowerCase().replace(/-fp8$/, "");
  for (const [owner, repositories] of Object.entries(published)) {
    const facts = repositories.find(([pattern]) => pattern.test(plain))?.[1];
    if (!facts) continue;
    const { heads, context, expertWidth, isFp8 = plain.length < name.length } = facts;
    const isOriginal = path.toLowerCase() === `${owner}/${name.toLowerCase()}`;
    return { name, isOriginal, heads, context, fp8ExpertWidth: isFp8 ? expertWidth : undefined };
  }
  return undefined;
}
