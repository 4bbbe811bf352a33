import { describe, expect, test } from "vitest";
import { placeOfWord } from "../../server/src/launch/word";
import { argvs, check, fixesOf, type Given, open, previews } from "../support/project";

const serve = "python3 -m sglang.launch_server";
const launch = `${serve} --model-path m`;
const lines = (text: string, given?: Given) =>
  argvs(text, given)
    .map((argv) => argv.join(" "))
    .sort();
const written = (text: string, given?: Given) => open(text, given).launches.map((each) => each.written);
const repeated = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

describe("wrappers", () => {
  test.each([
    `env -u X A=1 ${serve} --tp 2`,
    `timeout -k 5 60 numactl --membind 0 ${serve} --tp 2`,
    `sudo -E nsys profile -o out ${serve} --tp 2`,
    "uv run --with x sglang serve --tp 2",
    `$LAUNCHER "$PY" -u -m sglang.launch_server --tp 2`,
    `ray job submit --address http://head -- ${serve} --tp 2`,
    `podman run --rm -it $OPTS -v a:b image:1 ${serve} --tp 2`,
    "docker run --entrypoint python3 image:1 -m sglang.launch_server --tp 2",
    `ssh -p 22 node "cd /x && ${serve} --tp 2"`,
    `ssh $SSH_OPTS "$HOST" ${serve} --tp 2`,
    `ssh node <<'E'\n${serve} --tp 2\nE`,
    `cat <<-E | bash\n\t${serve} \\\n\t--tp 2\n\tE`,
    `srun bash -euo pipefail -c '${serve} --tp 2'`,
    `PID=$(${serve} --tp 2 & echo $!)`,
    `run() { "$@" & }\nrun ${serve} --tp 2`,
    `cat > run.sh <<'E'\n${serve} --tp 2\nE`,
    `read -r -d '' CMD <<E\n${serve} --tp 2\nE\n$CMD`,
    `$ ${serve} --tp 2`,
  ])("%s", (text) => expect(lines(text)).toEqual(["--tp 2"]));

  test.each([
    "timeout 5 pgrep -f sglang serve",
    `log_info ${serve} --tp 2`,
    "Use sglang serve to start it",
    "sglang serve --model-path Wan-AI/Wan2.1-T2V-14B --bad",
    "sglang serve --model-path m --num-gpus 4",
    "python3 bench.py --backend sglang",
    `if false; then ${serve}; fi`,
  ])("nothing in: %s", (text) => expect(written(text)).toEqual([]));

  test("routers and trainers", () => {
    const text =
      "smg launch --port 1\npython -m sglang_router.launch_server --dp 2\npython3 train.py --lr 1 --sglang-dp-size 2";
    expect(written(text).map(({ entry, words }) => [entry, words.length])).toEqual([
      ["router", 2],
      ["router-and-servers", 2],
      ["trainer", 4],
    ]);
  });

  test("a container has its own release, variables and ports", () => {
    const text = `export A=1 B=2\ndocker run -e B -e C=3 -p 80:30000 lmsysorg/sglang:v0.5.12 ${launch}`;
    expect(previews(text)[0]).toMatchObject({ release: { version: "0.5.12", exact: true } });
    expect(previews(text)[0].env).toEqual({ B: "2", C: "3" });
    expect(written(text)[0].publishedPorts?.map(({ value }) => value)).toEqual([30000]);
    expect(written(text.replace("-p 80:30000", "--network host"))[0].publishedPorts).toBeUndefined();
  });
});

describe("what is not known", () => {
  const doubts = (text: string, given?: Given) =>
    written(text, given)[0].words.map((word) => `${word.text}:${word.doubt ?? "known"}`);

  test("has two sizes, and a default is assumed", () => {
    expect(doubts(`${serve} "$A" $B $((C + 1)) \${D:-8} "\${E[@]}" \${F:-}`)).toEqual([
      "$A:word",
      "$B:words",
      "$((C + 1)):word",
      "8:assumed",
      "${E[@]}:words",
      "${F:-}:words",
    ]);
  });

  test("a default is dropped on a path that rules it out", () => {
    expect(lines(`X=; [ "$TP" = 4 ] && X=--x\n${serve} \${TP:-8} $X`)).toEqual(["${TP:-8} --x", "8"]);
  });

  test("loops over the script's options", () => {
    const text = `TP=8; A=(--a)\nwhile [ $# -gt 0 ]; do case $1 in -t) TP=$2; shift;; *) A+=("$1");; esac; shift; done\n${serve} "$TP" "\${A[@]}"`;
    expect(doubts(text).map((each) => each.split(":").at(-1))).toEqual(["word", "known", "words"]);
    expect(doubts(`TP=8; while getopts t: o; do TP=$OPTARG; done; ${serve} "$TP"`)).toEqual(["$TP:word"]);
  });

  test("a loop with a known count is followed", () => {
    expect(lines(`for ((i = 0; i < 2; i++)); do ${serve} $i; done`)).toEqual(["0", "1"]);
    expect(lines(`i=0; while [ $i -lt 2 ]; do ${serve} $i; i=$((i + 1)); done`)).toEqual(["0", "1"]);
  });

  test("a function that is never called", () => {
    check(`start() { ${launch} --port "$1" «--tp_size» 2; }`, { findings: ["unknown-flag"] });
  });

  test("an unreadable source leaves earlier values probable, and later ones certain", () => {
    expect(doubts(`A=1; source "$ENV"; B=2; ${serve} $A $B`)).toEqual(["1:assumed", "2:known"]);
    expect(doubts(`A=1; source venv/bin/activate; ${serve} $A`)).toEqual(["1:known"]);
  });

  test.each(["<MODEL>", "<path to model>", "{{ model }}", "${{ inputs.model }}", "[a|b]", "..."])(
    "the placeholder %s",
    (text) => {
      expect(argvs(`${serve} --model-path ${text} --tp 2`)).toEqual([["--model-path", text, "--tp", "2"]]);
      check(`${serve} --model-path m --tp ${text}`, { findings: [] });
    },
  );

  test("half-typed text", () => {
    expect(lines(`${serve} --a "b \\\n  --c\n${serve} --d`)).toEqual(['--a "b --c', "--d"]);
    expect(lines(`if x; then\n  ${serve} --a \${B`)).toEqual(["--a ${B"]);
  });
});

describe("paths", () => {
  test("tests of one variable agree", () => {
    expect(lines(`A=(); [ $N -gt 64 ] && A+=(big); ((N <= 8)) && A+=(small); ${serve} "\${A[@]}"`)).toEqual([
      "",
      "big",
      "small",
    ]);
    expect(lines(`A=(); [[ $M == a* ]] && A+=(1); case $M in ab) A+=(2);; esac; ${serve} "\${A[@]}"`)).toEqual([
      "",
      "1",
      "1 2",
    ]);
  });

  test("exits rule paths out together", () => {
    const text = `X=; [ "$A" ] && X=--x\nif [ "$A" ]; then [ "$B" ] || exit; fi\n[ "$B" ] && exit\n${serve} $X`;
    expect(lines(text)).toEqual([""]);
  });

  test("branches that a launch does not read do not split it, unless they choose a scenario", () => {
    expect(lines(`${repeated(40, (n) => `if [ "$V${n}" ]; then X${n}=1; fi`)}\n${launch}`)).toHaveLength(1);
    const selected = written(
      `case "$SCENARIO" in low-latency) R=1 ;; high-throughput) R=3 ;; *) exit ;; esac\n${launch}`,
    );
    expect(selected.map(({ conditions }) => conditions?.find(({ holds }) => holds)?.selects)).toEqual([
      { variable: "SCENARIO", values: ["low-latency"] },
      { variable: "SCENARIO", values: ["high-throughput"] },
    ]);
  });

  test("past the limit, each branch is still checked", () => {
    const branches = repeated(40, (n) => `[ "$V${n}" ] && A+=(${n === 20 ? "«--tp_size» 2" : `--port ${n + 1}`})`);
    const { launches } = check(`A=()\n${branches}\n${launch} "\${A[@]}"`, {
      findings: ["unknown-flag"],
      only: ["unknown-flag"],
    });
    expect(launches.length).toBeLessThanOrEqual(256);
    expect(launches.some(({ words }) => words.some(({ doubt }) => doubt === "words"))).toBe(true);
  });
});

describe("the setting of a launch", () => {
  test("exported and leading variables", () => {
    const text = `export A=1; B=2; C=3; export C; export D=4; unset D\n(export E=5)\nF=6 env G=7 ${launch}`;
    expect(previews(text)[0].env).toEqual({ A: "1", C: "3", F: "6", G: "7" });
  });

  test("each round has the workload that follows it", () => {
    const bench = "python3 -m sglang.bench_serving --dataset-name random --random-input-len $n --max-concurrency";
    const found = written(
      `for n in 1024 8192; do\n${launch} --context-length $n &\nfor c in 4 16; do ${bench} $c; done\ndone`,
    );
    expect(found.map(({ workload }) => [workload?.concurrency?.value, workload?.inputLength?.value])).toEqual([
      [16, 1024],
      [16, 8192],
    ]);
    expect(
      written(`${launch} &\nrun_benchmark_serving --max-concurrency 4\n${bench} $C`)[0].workload?.concurrency,
    ).toBeUndefined();
  });

  test("names, resources and the release", () => {
    const [found] = written(
      `#SBATCH --gres=gpu:h100:4\npip install "sglang[all]==0.5.12"\nSCENARIO=lowlat\nfast() { ${launch}; }\nfast`,
    );
    expect(found.names?.slice(0, 2)).toEqual([
      { kind: "field", text: "lowlat" },
      { kind: "title", text: "fast" },
    ]);
    expect(found.resources).toMatchObject({ gpusPerNode: { value: 4 }, gpuType: "h100" });
    expect(found.release).toMatchObject({ kind: "exact", version: "0.5.12" });
  });

  test.each([
    '. "$(dirname "$0")/../lib/flags.sh"',
    'D="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"; source "$D/../lib/flags.sh"',
    'source "${0%/*}/../lib/flags.sh"',
    "source lib/flags.sh",
  ])("%s", (line) => {
    const given = { file: "bin/serve.sh", beside: { "lib/flags.sh": 'FLAGS="--tp 2"\nsource lib/flags.sh' } };
    const { launches, analysis } = open(`${line}\n${serve} $FLAGS`, given);
    expect(launches[0].words.map((word) => placeOfWord(word))).toEqual([
      { file: "/project/lib/flags.sh", start: 7, end: 11 },
      { file: "/project/lib/flags.sh", start: 12, end: 13 },
    ]);
    expect(analysis.reading.links[0].to.file).toBe("/project/lib/flags.sh");
  });

  test("--config is followed into the workspace, and into a heredoc", () => {
    const [bound] = open(`${serve} --config "$(dirname "$0")/c.yaml"`, { beside: { "c.yaml": "tp-size: 2" } }).launches;
    expect(bound.words.slice(0, 2).map(({ text }) => text)).toEqual(["--tp-size", "2"]);
    check(`cat > c.yaml <<E\nmodel-path: $M\ntp-size: «eight»\nE\n${serve} --config c.yaml`, {
      findings: ["invalid-value"],
    });
  });

  test("directives cover a statement, or a line of an array, and are not read in strings", () => {
    const directive = "# launchlint: disable=unknown-flag";
    check(`A=(\n  ${directive}\n  --bad-one 1\n  «--bad-two» 2\n)\n${launch} "\${A[@]}"`, {
      findings: ["unknown-flag"],
    });
    check(`${directive}\n${launch} --bad-one\n${launch} --bad-two ${directive}`, { findings: [] });
    check(`echo "\n${directive}\n"\n${launch} «--bad-one»`, { findings: ["unknown-flag"] });
  });
});

describe("fixes land where the word is written", () => {
  test.each([
    `A="--port 1 FLAG 2"; A="$A --host h"; ${launch} $A`,
    `A='FLAG 2'\r\n${launch} \\\r\n  $A\r\n`,
    `T=2; CMD="${launch} FLAG $T"; eval "$CMD"`,
    `f() { ${launch} "$@"; }; f FLAG 2`,
    `bash <<E\nssh h '${launch} FLAG 2'\nE`,
  ])("%s", (text) => {
    check(text.replace("FLAG", "«--tp_size»"), {
      findings: ["unknown-flag"],
      only: ["unknown-flag"],
      fixed: text.replace("FLAG", "--tp-size"),
    });
  });

  test("a removal takes out the reference to a variable, not its definition", () => {
    const text = `P=1; A="--host h --port $P --port 2"; CMD="${launch} $A"; eval "$CMD"`;
    expect(Object.values(fixesOf(text, "duplicate-flag"))[0]).toBe(text.replace(" --port $P", ""));
  });

  test("a variable that nothing else reads is edited at its definition", () => {
    const text = `C=3\n${launch} --tp 8 --dp 8 --enable-dp-attention --schedule-conservativeness "$C"\n`;
    expect(Object.values(fixesOf(text, "rounded-conservativeness"))[0]).toContain("C=3.33");
  });

  test("flags in a string are scoped through a variable", () => {
    const text = `case $SCENARIO in low-latency) R=1 ;; *) R=3 ;; esac\nA="--tp 8 --dp 8 --enable-dp-attention"\n${launch} $A\n`;
    expect(Object.values(fixesOf(text, "dp-attention-low-latency"))[0]).toContain('A="--tp 8 $DP_ATTENTION_ARGS"');
  });
});

describe("limits", () => {
  test("all 256 paths are followed, even where some are long", () => {
    const options = repeated(4, (n) => `if [ "$O${n}" = y ]; then A+=(--o${n}); fi`);
    const ladder = `case $L in\n${repeated(15, (n) => `l${n}) A+=(--l${n}) ;;`)}\nesac`;
    expect(new Set(lines(`${options}\n${ladder}\n${serve} "\${A[@]}"`)).size).toBe(256);
  });

  test("a polling loop keeps its count only where the script reads it", () => {
    const loop = "for i in 1 2; do curl h && break; sleep 1; done";
    expect(lines(`A=1; ${loop}\n${serve} --tp $A`)).toEqual(["--tp 1"]);
    expect(lines(`${loop}\n${serve} --tp $i`)).toContain("--tp 1");
  });

  test.each([
    ["a variable that doubles itself", `A=x\n${repeated(200, () => 'A="$A $A"')}`],
    ["an array that doubles itself", `A=(x)\n${repeated(200, () => 'A=("${A[@]}" "${A[@]}")')}`],
    ["a long chain of variables", `V0=1\n${repeated(3000, (n) => `V${n + 1}=$V${n}`)}\nA=$V3000`],
    ["a huge range", "for i in {1..99999999999}; do A=$i; done"],
    ["a huge product", `set -- ${"{a,b}".repeat(60)}; A=$1`],
    ["an endless loop", "while :; do A=$((A + 1)); done"],
    ["recursion", "f() { f; f; A=$(f); }; f"],
  ])("%s gives an unknown word", (_, text) => {
    expect(written(`${text}\n${serve} "$A"`).map(({ words }) => words[0].doubt)).toEqual(["word"]);
  });

  test.each([
    [`${"$(".repeat(5000)}${launch}`, /200 levels/],
    [`${"if x; then ".repeat(5000)}${launch}`, /200 levels/],
    [`C='eval "$C" # sglang'; eval "$C"`, /200 levels/],
    [`export C='bash -c "$C" # sglang'; bash -c "$C"`, /200 levels/],
    [`${repeated(30, (n) => `f${n}() { f${n + 1}; f${n + 1}; }`)}\nf0\n${launch}`, /steps/],
    [`for i in {1..11000}; do ${launch} --port $i; done`, /10,000 launches/],
  ])("case %# names its limit", { timeout: 30_000 }, (text, limit) => {
    expect(open(text).findings.map(({ message }) => message)).toEqual([expect.stringMatching(limit)]);
  });
});
