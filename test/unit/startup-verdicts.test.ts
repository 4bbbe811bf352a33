import { expect, test } from "vitest";
import { shipped } from "../../server/src/catalog/catalog";
import { ruleById } from "../../server/src/rules/registry";
import { sameMistake } from "../../server/src/rules/same-mistake";
import { serverOf, variablesOf } from "../support/constraints";
import { dataLines } from "../support/data";
import { checkLaunches, launchOf } from "../support/launches";
import { open } from "../support/project";

const errorsOf = ({ findings }) => findings.filter(({ severity }) => severity === "error").map(({ rule }) => rule);

/** These fail in the workers, after the checks that gave the verdicts. */
const failLater = [
  "attention-backend-for-other-architecture",
  "dp-attention-zero-requests-per-rank",
  "ep-size-must-divide-tp",
  "fa3-on-blackwell",
  "kv-cache-dtype-withdrawn",
];

test("a launch that SGLang's own start-up checks accept gets an error only for what fails later", () => {
  const errors = dataLines("accepted-starts.jsonl").flatMap(({ sglang, gpu, argv, env }) =>
    errorsOf(checkLaunches([launchOf(argv, { env: variablesOf(env), resources: { gpuType: gpu } })], sglang)),
  );
  expect([...new Set(errors)].sort()).toEqual(failLater);
}, 60_000);

test.each([
  "--served-model-name qwen:8b",
  "--tp 2 --nnodes 3 --dist-init-addr a:1",
  "--moe-dense-tp-size 3",
  "--page-size 64 --chunked-prefill-size 5000",
  "--enable-two-batch-overlap",
  "--enable-lora",
  "--enable-hisparse",
  "--retraction-policy priority",
  "--tokenizer-worker-num 0",
  "--export-metrics-to-file",
])("an encoder server never comes to the check of %s", (flags) => {
  const errors = (more) => errorsOf(serverOf(`--model-path Qwen/Qwen3-8B ${flags}${more}`));
  expect(errors("")).toHaveLength(1);
  expect(errors(" --encoder-only")).toEqual([]);
});

test("an encoder server keeps the other checks, and all of them where gRPC takes it over", () => {
  expect(errorsOf(serverOf("--encoder-only --ssl-keyfile k"))).toEqual(["missing-companion-flag"]);
  const flags = "--encoder-only --grpc-mode --served-model-name a:b";
  expect(errorsOf(serverOf(flags, { release: "0.5.9" }))).toEqual(["served-model-name-with-colon"]);
  expect(errorsOf(serverOf(flags, { release: "0.5.10" }))).toEqual([]);
});

test.each([
  ["", true],
  [" --attention-backend dual_chunk_flash_attn", false],
  [" --attention-backend flashinfer --enable-deterministic-inference", false],
  [" --attention-backend fa3 --enable-deterministic-inference", true],
])("HiSparse%s meets the radix cache: %s", (flags, meets) => {
  const errors = errorsOf(serverOf(`--model-path /models/m --enable-hisparse${flags}`));
  expect(errors.includes("hisparse-needs-radix-cache-off")).toBe(meets);
});

test("only the path inside the workspace hints at the GPU", () => {
  const { example } = ruleById("hybrid-model-speculation-with-radix-cache");
  const errors = (given) => errorsOf(open(example.bad, { release: example.release, ...given }));
  expect(errors({ file: "amd/serve.sh" })).toEqual([]);
  const place = { file: "/home/amd/project/serve.sh", start: 0, end: 0 };
  const flags = example.bad.match(/--\S+ \S+/g).join(" ");
  expect(errorsOf(serverOf(flags, { release: example.release, place }))).toEqual(errors({}));
  expect(errors({})).toHaveLength(1);
});

test("a rule stands for another only while it is on", () => {
  expect(sameMistake.flat().filter((id) => !ruleById(id))).toEqual([]);
  const { id, example } = ruleById("trtllm-mha-tree-speculation");
  const errors = (severities) =>
    errorsOf(open(example.bad, { release: shipped.server.newest, options: { severities } }));
  expect(errors({})).toEqual([id]);
  expect(errors({ [id]: "off" })).toEqual(["tree-speculation-with-paged-backend"]);
});
