import { expect, test } from "vitest";
import { code, plain } from "../../server/src/features/markdown";
import { branches, recipe, serve } from "../protocol/samples";
import { type Given, open, unmark } from "../support/project";

function hover(marked: string, given?: Given) {
  const { text, cursor } = unmark(marked);
  const { service, analysis } = open(text, given);
  return service.hoverAt(analysis, analysis.document.path, cursor)?.markdown;
}

test("a flag has its type, default, spellings, related flags, releases and value", () => {
  const text = hover(serve("--t‸p 4"));
  expect(text).toMatch(/^\*\*`--(tensor-parallel|tp)-size`\*\* · integer · default `1`/);
  expect(text).toMatch(/In this launch:\*\* `4`.*Also written .*`--tp`.*Related: `--.*Releases: 0\.\S+ onwards/s);
});

test("a flag lists its choices and its trap, and a choice has its own line", () => {
  expect(hover(serve("--attention-b‸ackend triton"))).toMatch(/Watch out:.*\n- `triton`: \w/s);
  expect(hover(serve("--attention-backend=tri‸ton"))).toMatch(/^\*\*`triton`\*\* · a choice of `--attention-backend`/);
});

test("the effective value comes with its derivation", () => {
  const text = hover(serve("--tp 8 --dp 8 --enable-dp-attention --schedule-conservativeness 3.‸33"));
  expect(text).toContain("**0.999** (3.33 × 0.3 under DP attention)");
});

test("launches that differ are listed, and doubt is admitted", () => {
  expect(hover(branches.replace("--tp", "--t‸p"))).toMatch(
    /In these launches:\*\*\n- .*big.*`[28]`.*\n- .*big.*`[28]`/,
  );
  expect(hover(serve('--po‸rt "$PORT"'))).toContain("`$PORT`, known only when it runs");
  expect(hover(serve("--po‸rt 1 --port 2"))).toContain("`2`, from a later `--port`");
});

test("a key that is not sent says so", () => {
  expect(hover(recipe("enable_met‸rics: false"), { file: "moe.yaml" })).toMatch(
    /--enable-metrics.*not sent to SGLang/s,
  );
});

test("a flag of another release is described, and a typo is not", () => {
  expect(hover(serve("--enable-ep-m‸oe"), { release: "0.5.18" })).toMatch(/Not in SGLang 0\.5\.18|Removed/);
  expect(hover(serve("--no-such‸-flag"))).toBeUndefined();
});

test("variables, router flags, trainer flags and rule ids", () => {
  expect(hover("NCCL_MNNVL_EN‸ABLE=1 sglang serve --model-path a/b")).toMatch(/environment variable.*`1`/s);
  expect(hover("python -m sglang_router.launch_router --pol‸icy random")).toMatch(/--policy.*`round_robin`/s);
  expect(hover("python3 train.py --sglang-mem-fraction-st‸atic 0.7")).toMatch(/--mem-fraction-static.*`0\.7`/s);
  expect(hover(`# launchlint: disable=flag-st‸yle\n${serve("")}`)).toMatch(
    /^\*\*`flag-style`\*\* · advice · warning\n\n\w/,
  );
});

test("a secret is masked", () => {
  for (const flags of ["--api-k‸ey hunter2", "--api-key=hun‸ter2"]) expect(hover(serve(flags))).toContain("`••••••••`");
});

test("a file's text stays text", () => {
  expect(hover(serve("--served-model-n‸ame '`[x](command:y)\n# z'"))).toContain("`` `[x](command:y)\\n# z ``");
  expect(code("")).toBe('`""`');
  expect(plain("![a](http://b) <i> $(zap) www.c")).toBe("\\!\\[a\\]\\(http\\://b\\) \\<i\\> \\$\\(zap\\) www\\.c");
});

test("a flag past a broken continuation has its hover, and is said not to arrive", () => {
  for (const cut of ["\n", " \\ \n", " \\\n  # why\n"])
    expect(hover(serve(`--tp 2${cut}  --page-s‸ize 4`))).toMatch(/`--page-size`.*not sent to SGLang/s);
});

test("a script with no launch of its own has hovers, which claim no value", () => {
  for (const marked of [
    "ARGS=(\n  --mem-fraction-st‸atic 0.8\n)\n",
    'SGLANG_ARGS="--page-s‸ize 4"\n',
    "export SGLANG_ENABLE_JIT_DEEP‸GEMM=1\n",
  ]) {
    expect(hover(marked)).toMatch(/Releases: /);
    expect(hover(marked)).not.toContain("In this launch");
  }
  expect(hover("ARGS=(--po‸rt 80)\n")).toBeUndefined();
});

test("the speculative algorithms have their lines where the parser lists none", () => {
  expect(hover(serve("--speculative-algorithm FROZEN_‸KV_MTP"))).toMatch(/a choice of `--speculative-algorithm`/);
  expect(hover(serve("--speculative-algo‸rithm EAGLE"))).toMatch(/plugins can add more.*- `EAGLE3`: /s);
  expect(hover(serve("--speculative-algo‸rithm EAGLE"))).not.toContain("- `DSPARK`");
});
