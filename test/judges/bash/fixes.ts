import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { blockOf, branches, listOf, oneOf, serve } from "./grammar";
import { type Call, type Project, Sandbox, shown, type Verdict } from "./sandbox";

const target = "0.5.18";

/** Flags that a release accepts, and that `--fix` or `upgrade` would change. */
const dated: Record<string, string[]> = {
  "0.4.10": ["--enable-ep-moe", "--cuda-graph-max-bs 64", "--collect-tokens-histogram"],
  "0.5.6": ["--enable-flashinfer-autotune", "--cuda-graph-max-bs=32", "--enable-piecewise-cuda-graph"],
  "0.5.9": ["--enable-piecewise-cuda-graph", "--cuda-graph-max-bs 64"],
  [target]: ["--collect-tokens-histogram", "--cuda-graph-max-bs 64", "--cuda-graph-max-bs=32"],
};
const lasting = ["--trust-remote-code", "--port 8000", "--port 8001", "--data-parallel-size 2", "--pp-size 1"];

/** What each flag with a value stores into. */
const destinations: Record<string, string> = {
  "--model-path": "model",
  "--host": "host",
  "--port": "port",
  "--tp": "tp",
  "--tp-size": "tp",
  "--tensor-parallel-size": "tp",
  "--dp-size": "dp",
  "--data-parallel-size": "dp",
  "--pp-size": "pp",
  "--pipeline-parallel-size": "pp",
  "--ep-size": "ep",
  "--expert-parallel-size": "ep",
  "--cuda-graph-max-bs": "graph",
  "--cuda-graph-max-bs-decode": "graph",
};
/** At the target these are the default. */
const droppable = ["--collect-tokens-histogram", "--enable-piecewise-cuda-graph", "--enable-flashinfer-autotune"];
const refusedAtTarget = ["--enable-ep-moe", "--enable-piecewise-cuda-graph", "--enable-flashinfer-autotune"];
const onlyAtTarget = ["--cuda-graph-max-bs-decode"];

const callers = branches.flatMap((branch) => [
  `${branch}; set --`,
  `${branch} TP=2 EXTRA=--enable-metrics MORE='--host 0.0.0.0'; set -- --port 9000 --log-requests`,
]);

function projectAt(release: string): fc.Arbitrary<Project> {
  const flag = fc.oneof(oneOf(...dated[release]), oneOf(...lasting));
  const flags = listOf(flag, 1, 2).map((each) => each.join(" "));
  const definition = fc
    .tuple(
      oneOf(
        ...["ARGS=(%)", "ARGS+=(%)", "ARGS+=(%)", 'ARGS+=(% "$@")', "ARGS+=(\n  %  # why\n)", "ARGS+=(% $OPTS)"],
        ...['OPTS="%"', 'OPTS+=" %"', 'OPTS="$OPTS % $MORE"', 'export OPTS="%"', "EXTRA=${EXTRA:-%}", 'set -- % "$@"'],
      ),
      flags,
    )
    .map(([frame, words]) => frame.replace("%", words));
  const variable = oneOf(
    ...["TP=4", "TP=${TP:-4}", "export NCCL_DEBUG=INFO", "export SGL_ENABLE_JIT_DEEPGEMM=0"],
    // Only at the target does nothing read it.
    ...(release === target
      ? ["export SGLANG_ENABLE_FLASHINFER_GEMM=1", "export NCCL_DEBUG=WARN SGLANG_ENABLE_FLASHINFER_GEMM=1"]
      : []),
  );
  const reader = oneOf(
    ...["client", "client --tp $TP", "client $OPTS", 'vllm serve "${ARGS[@]}"', 'client "${ARGS[1]}" ${#ARGS[@]}'],
    ...['client "$SGL_ENABLE_JIT_DEEPGEMM" "$SGLANG_ENABLE_FLASHINFER_GEMM"', "client results-$V", 'client "$@"'],
    ...[
      '{ name=OPTS; client "${!name}"; }',
      "{ [[ $OPTS != *graph-max-bs[\\ =]* ]] || client; }",
      "eval 'client $EXTRA'",
    ],
    ...['{ COPY=("${ARGS[@]}"); client "${COPY[@]}"; }', "sh -c 'client $OPTS'"],
  );
  const word = fc.oneof(flag, oneOf('"${ARGS[@]}"', '"${ARGS[@]}"', "$OPTS", "$EXTRA", "$MORE", '"$@"'));
  return oneOf("directive", "directive", "image", "variable").chain((pin) => {
    const tag = pin === "image" ? release : "$V";
    const start = pin === "directive" ? serve : `docker run --gpus all lmsysorg/sglang:v${tag} ${serve}`;
    const launch = fc
      .tuple(oneOf("--tp-size 8", "--tp-size $TP", '--tp "${TP:-8}"'), listOf(word, 1, 4), oneOf(" ", " \\\n  "))
      .map(([size, words, gap]) => [start, "--model-path acme/m", size, ...words].join(gap));
    const simple = fc.oneof({ weight: 5, arbitrary: definition }, variable, variable, reader);
    const head = `#!/bin/bash\n${pin === "directive" ? `# launchlint: sglang=${release}\n` : ""}`;
    const setup = fc.tuple(oneOf("TP=8", "TP=${TP:-8}"), blockOf(simple, 3));
    const last = fc.oneof({ weight: 3, arbitrary: launch }, blockOf(fc.oneof(launch, launch, simple), 2));
    const layout = oneOf("alone", "alone", "alone", "library", "shared");
    return fc.tuple(setup, last, layout, reader).map(([[size, block], rest, files, other]): Project => {
      const library = `V=${release}\n${size}\nARGS=()\nOPTS=\n${block}`;
      if (files === "alone") return { "run.sh": `${head}${library}${rest}\n` };
      const both = { "run.sh": `${head}source ./lib.sh\n${rest}\n`, "lib.sh": library };
      return files === "library" ? both : { ...both, "run-other.sh": `source ./lib.sh\n${other}\n` };
    });
  });
}

export const fixableProjects = oneOf(...Object.keys(dated), target).chain(projectAt);

/** The server's words, and the release that its image or its script states. */
function launchIn({ argv }: Call, project: Project) {
  const at = argv.indexOf("sglang.launch_server");
  const stated = /sglang[=:]v?([\d.]+)/.exec(argv[0] === "docker" ? argv.join(" ") : project["run.sh"]);
  return at < 0 ? undefined : { release: stated?.[1], words: argv.slice(at + 1).flatMap((word) => word.split("=")) };
}

/** A server's call as what it stores, so that the intended changes do not show. Any other call stays as it is. */
function meaningOf(call: Call, project: Project) {
  const words = launchIn(call, project)?.words;
  if (!words) return { argv: call.argv, debug: call.env.NCCL_DEBUG };
  const stored: Record<string, string | true> = {};
  for (let at = 0; at < words.length; at++) {
    if (words[at] in destinations) stored[destinations[words[at]]] = words[++at];
    else if (!droppable.includes(words[at])) stored[words[at]] = true;
  }
  const { "--enable-ep-moe": followsTp, ...rest } = stored;
  const { NCCL_DEBUG: debug, SGL_ENABLE_JIT_DEEPGEMM: old, SGLANG_ENABLE_JIT_DEEPGEMM: jit = old } = call.env;
  return { program: call.argv[0], ...rest, ep: followsTp ? stored.tp : stored.ep, debug, jit };
}

function faultOf(before: Call[], after: Call[], old: Project, changed: Project, isUpgrade: boolean) {
  const meanings = [before.map((call) => meaningOf(call, old)), after.map((call) => meaningOf(call, changed))];
  if (!isDeepStrictEqual(meanings[0], meanings[1]))
    return meanings.map((each) => JSON.stringify(each)).join(" became\n");
  for (const [index, call] of after.entries()) {
    const [was, is] = [launchIn(before[index], old), launchIn(call, changed)];
    if (!was || !is) continue;
    if (is.release !== (isUpgrade ? target : was.release)) return `it changed, and runs on ${is.release}`;
    const refused = is.words.find((word) => (is.release === target ? refusedAtTarget : onlyAtTarget).includes(word));
    if (refused) return `${is.release} refuses ${refused}`;
    const lost = droppable.find((word) => was.words.includes(word) && !is.words.includes(word));
    if (lost && is.release !== target) return `it lost ${lost}, which ${is.release} needs`;
  }
  return undefined;
}

/** After `--fix` and after `upgrade`, the same programs run under each condition, and only the intended words differ. */
export function judgeFixes(projects: readonly Project[], cli: string): Verdict {
  const sandbox = new Sandbox(projects, cli);
  const verdict: Verdict = { failures: [], counts: { scripts: projects.length } };
  try {
    const before = sandbox.run([...projects.keys()], callers);
    const commands = { fixed: ["check", "--fix"], upgraded: ["upgrade", "--to", target, "--write"] };
    for (const [name, command] of Object.entries(commands)) {
      sandbox.restore();
      sandbox.launchlint(...command);
      const changed = [...projects.keys()].filter((index) => !isDeepStrictEqual(sandbox.read(index), projects[index]));
      verdict.counts[name] = changed.length;
      for (const [at, runs] of sandbox.run(changed, callers).entries()) {
        const index = changed[at];
        const [old, now] = [projects[index], sandbox.read(index)];
        const faults = runs.map((after, run) => faultOf(before[index][run], after, old, now, name === "upgraded"));
        const run = faults.findIndex(Boolean);
        if (run < 0) continue;
        const caller = callers[run % callers.length];
        verdict.failures.push(`${shown(old)}${name} to\n${shown(now)}With ${caller}:\n${faults[run]}`);
      }
    }
    return verdict;
  } finally {
    sandbox.remove();
  }
}
