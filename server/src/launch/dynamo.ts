import { type Flag, flagOf } from "../catalog/flag-set";

const withValue = [
  "--namespace",
  "--endpoint",
  "--endpoint-types",
  "--discovery-backend",
  "--request-plane",
  "--event-plane",
  "--store-kv",
  "--migration-limit",
  "--custom-jinja-template",
  "--dump-config-to",
  "--disagg-config",
  "--disagg-config-key",
  "--embedding-transfer-mode",
  "--multimodal-embedding-cache-capacity-gb",
  "--health-check-payload",
  "--sglang-trace-level",
];

const withValues = ["--connector", "--output-modalities"];

const switches = [
  "use-sglang-tokenizer",
  "embedding-worker",
  "multimodal-processor",
  "multimodal-worker",
  "multimodal-encode-worker",
  "dedicated-mm-encoder",
  "image-diffusion-worker",
  "video-generation-worker",
  "enable-rl",
  "frontend-decoding",
  "durable-kv-events",
  "exclude-tools-when-tool-choice-none",
];

/** What `dynamo.sglang` keeps for itself before it hands the rest to SGLang. */
export function dynamoFlags(): Flag[] {
  return [
    ...withValue.map((name) => flagOf(name, { type: "str" })),
    ...withValues.map((name) => flagOf(name, { type: "str", nargs: "*" })),
    ...switches.map((name) => flagOf(`--${name}`, { action: "boolean_optional", aliases: [`--no-${name}`] })),
  ];
}

/** Families of Dynamo's flags, whose members vary with its version. */
export function isDynamoFamily(spelling: string): boolean {
  return /^--(?:no-)?(?:dyn|media-output|router)-/.test(spelling);
}

/** Whether a name that nobody is known to have sounds like one that another Dynamo version might. */
export function soundsLikeDynamo(spelling: string): boolean {
  return /-worker$|plane|endpoint|frontend|migration|discovery|indexer|connector|kv-event|disagg-|multimodal/.test(
    spelling,
  );
}

/** Values that Dynamo translates before SGLang checks them. */
export const dynamoChoices: Readonly<Record<string, readonly string[]>> = {
  "--load-format": ["gms"],
  "--disaggregation-mode": ["agg", "pd", "encode"],
};
