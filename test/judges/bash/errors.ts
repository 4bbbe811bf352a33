import fc from "fast-check";
import { blockOf, branches, oneOf, serve } from "./grammar";
import { type Project, Sandbox, shown, type Verdict } from "./sandbox";

/** Scripts cannot tell what these arguments are, and always get them. */
const callers = branches.flatMap((branch) =>
  ["", "1"].map((down) => `${branch} DOWN=${down} NAME=TP KIND=small; set -- TP=2`),
);

const beside = {
  "env.sh": "TP=auto\n",
  "sub/env.sh": "TP=2\n",
  "gen.env": "TP=\n",
  "site.txt": "TP=2\n",
  "add-model": '#!/bin/sh\nexec "$@" --model-path acme/m\n',
};

const functions = "use_small() { TP=2; }\ndie() { exit 1; }\nset_to() { declare -n ref=$1; ref=$2; }\n";

/** Each of these is a whole command, so that it can follow `&&`. */
const assignment = oneOf("TP=", "TP=auto", "TP=3", "TP=3", "TP=2", "TP=8", "unset TP", "TP=${TP:-4}", "use_small");
const harmless = oneOf("client", 'echo "TP is $TP"', "mkdir -p sub", "export NCCL_DEBUG=INFO", "set -o pipefail");
const guard = oneOf(
  ...["exit 1", "die", '{ is-even "$TP" || exit; }', '{ is-even "$TP" || TP=2; }', '{ [ -n "$TP" ] || die; }'],
  ...["{ set -e; false; }", '{ set -e; is-even "$TP"; }', '{ set -e; [ "$TP" = 2 ]; }', '{ set -u; : "$TP"; }'],
  ...[': "${TP:?}"', "exec true", "kill $BASHPID", '{ until is-even "$TP"; do TP=2; done; }'],
  ...["{ set -e; X=$(false); }", "{ set -eo pipefail; false | cat; }", "while true; do exit; done"],
);
const obscure = oneOf(
  ...['export "$@"', 'declare -g "$1"', "export $(cat site.txt)", 'eval "$(cat site.txt)"', 'eval "$NAME=2"'],
  ...["source <(echo TP=2)", 'source "$PWD/site.txt"', "source $(ls site.*)", '"use_$KIND"', 'set_to "$NAME" 2'],
  ...["{ cd sub && . ./env.sh && cd ..; }", "{ pushd sub && source env.sh && popd; }", "source ./env.sh"],
  ...["{ echo TP=2 > gen.env; source ./gen.env; }", "{ cp site.txt gen.env; . ./gen.env; }"],
  ...['printf -v "$NAME" 2', "printf -v TP %d 4", "read -r TP < <(echo 2)", 'read -r "$NAME" <<< 2', "let TP=2*2"],
  ...["mapfile -t TP <<< 2", "getopts 2 TP -2", "{ declare -i TP; TP=1+1; }", ": $((TP = 4))", "(( $NAME = 2 ))"],
  ...["{ trap 'TP=2' USR1; kill -USR1 $BASHPID; }", "{ shopt -s lastpipe; echo 2 | read TP; }", "command export TP=2"],
  ...["builtin declare -g TP=4", "{ IFS=o; TP=2o; }", "{ declare -n TP=SIZE; SIZE=2; }", "for TP in 2; do :; done"],
  ...["{ shopt -s nullglob; TP='none* 2'; }", "{ shopt -s nocasematch; [[ A == a ]] && TP=2; }", "echo 2 | read TP"],
  ...["{ X=TP=2; : $((X)); }", "[[ TP=2 -eq 2 ]]"],
);

const layout = "--dp 2 --enable-dp-attention";
const launch = oneOf(
  `${serve} --model-path acme/m --tp $TP ${layout}`,
  `${serve} --model-path acme/m ${layout} --tp $TP`,
  `${serve} --model-path acme/m --tp "$TP" ${layout}`,
  `timeout 9 ${serve} --model-path acme/m --tp=$TP ${layout}`,
  `bash -c "${serve} --model-path acme/m --tp $TP ${layout}"`,
  `./add-model ${serve} --tp $TP ${layout}`,
  `echo 2 | xargs -I N sh -c "${serve} --model-path acme/m --tp N ${layout}"`,
  `cat > job.sh <<'END'\n${serve} --model-path acme/m --tp SIZE\nEND\nsed -i s/SIZE/2/ job.sh\nbash job.sh`,
  `for TP in 2 3 4; do is-even $TP || continue; ${serve} --model-path acme/m --tp $TP ${layout}; done`,
);

const simple = fc.oneof({ weight: 3, arbitrary: assignment }, { weight: 2, arbitrary: harmless }, guard, obscure);

export const faultyProjects = fc
  .tuple(oneOf("TP=", "TP=auto", "TP=3", "TP=2"), blockOf(simple, 3), launch, oneOf(false, false, true))
  .map(([first, block, last, isLibrary]): Project => {
    const head = "#!/bin/bash\n# launchlint: sglang=0.5.18\n";
    if (!isLibrary) return { ...beside, "run.sh": `${head}${functions}${first}\n${block}${last}\n` };
    const library = `${head}${functions}${first}\nstart() {\n${last}\n}\n`;
    return { ...beside, "lib.sh": library, "run.sh": `${head}source ./lib.sh\n${block}start\n` };
  });

/** The rules that could rightly refuse what the server was given. */
function faultsOf(argv: readonly string[]): string[] {
  const words = argv.flatMap((word) => word.split("="));
  const [size = "--", next = "--"] = words.slice(words.indexOf("--tp") + 1);
  return Object.entries({
    "missing-model": !words.includes("--model-path"),
    "missing-value": size.startsWith("--"),
    "invalid-value": !size.startsWith("--") && !/^\d+$/.test(size),
    "stray-argument": !size.startsWith("--") && !next.startsWith("--"),
    "dp-attention-tp-not-multiple-of-dp": Number(size) % 2 === 1,
  }).flatMap(([rule, holds]) => (holds ? [rule] : []));
}

/** A script gets an error only if bash, under some condition, passes words with that fault. */
export function judgeErrors(projects: readonly Project[], cli: string): Verdict {
  const sandbox = new Sandbox(projects, cli);
  try {
    const { findings } = JSON.parse(sandbox.launchlint("check", "--format", "json"));
    const errors = findings.filter(({ severity, rule }) => severity === "error" || rule === "internal-error");
    const indices = [...new Set<number>(errors.map(({ file }) => Number.parseInt(file, 10)))];
    const failures = sandbox.run(indices, callers).flatMap((runs, at) => {
      const launches = runs.flat().filter(({ argv }) => argv[0] === "python3");
      const real = launches.flatMap(({ argv }) => faultsOf(argv));
      const wrong = errors.find(({ file, rule }) => file.startsWith(`${indices[at]}/`) && !real.includes(rule));
      const { "run.sh": script, "lib.sh": library } = projects[indices[at]];
      const files = shown({ "run.sh": script, ...(library && { "lib.sh": library }) });
      const passed = [...new Set(launches.map(({ argv }) => argv.slice(3).join(" ")))];
      return wrong
        ? [`${files}${wrong.file}:${wrong.line}: ${wrong.message}\nBash passes ${JSON.stringify(passed)}`]
        : [];
    });
    return { failures, counts: { scripts: projects.length, "with an error": indices.length } };
  } finally {
    sandbox.remove();
  }
}
