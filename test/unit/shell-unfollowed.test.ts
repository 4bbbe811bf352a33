import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { changesSglang } from "../../server/src/formats/releases/patched";
import { open } from "../support/project";

const serve = "python3 -m sglang.launch_server --model-path acme/m";
const launch = `${serve} --tp $TP`;
const beside = {
  "env.sh": "TP=auto\n",
  "sub/env.sh": "TP=2\n",
  "site.txt": "TP=2\n",
  "c.yaml": "tp-size: auto\n",
  "sub/c.yaml": "tp-size: 2\n",
};

const findings = (text: string, files = {}) =>
  open(text, { release: "0.5.18", beside: { ...beside, ...files } }).findings;
const errors = (text: string, files = {}) =>
  findings(text, files).flatMap(({ severity, rule }) => (severity === "error" ? rule : []));

/** What bash passes after `--tp` at each launch, with a stub for Python and `small` as the script's argument. */
function sizesPassed(text: string): string[] {
  const folder = mkdtempSync(join(tmpdir(), "launchlint-"));
  const stub = '#!/bin/sh\nshift 4\necho "$*" >> "$HOME/passed"\n';
  try {
    for (const [name, content] of Object.entries({ ...beside, "bin/python3": stub, "run.sh": text, passed: "" })) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content, { mode: 0o755 });
    }
    const env = { PATH: `${folder}/bin:${process.env.PATH}`, HOME: folder, NAME: "TP" };
    spawnSync("bash", ["run.sh", "small"], { cwd: folder, env, stdio: "ignore", timeout: 10_000 });
    const lines = readFileSync(join(folder, "passed"), "utf8").split("\n").slice(0, -1);
    return lines.map((line) => line.replace(/^--tp ?/, ""));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const isBad = (size: string) => !/^\d+$/.test(size);
const hasModernBash = process.platform !== "win32" && spawnSync("bash", ["-c", "declare -n a=b"]).status === 0;

describe.skipIf(!hasModernBash)("with bash as the judge", () => {
  const builtins = hasModernBash
    ? execFileSync("bash", ["-c", "compgen -b"], { encoding: "utf8" }).trim().split("\n")
    : [];
  // No argument is a process or a job, and `suspend` refuses without job control.
  const uses = ["", "TP", "TP=2", '"$NAME"', '"$NAME=2"', "-v TP 2", "-n TP=SIZE", "-i TP", "export TP=2", "site.txt"];

  test.each(builtins)("%s gives an error only where the bad value is passed", { timeout: 60_000 }, (builtin) => {
    const texts = ["TP=", "TP=auto"]
      .flatMap((first) =>
        (builtin === "kill" ? ["", "-l"] : uses).map((use) => `SIZE=2\n${first}\n${builtin} ${use} <<< 2\n${launch}`),
      )
      .filter((text) => errors(text).length > 0);
    // Each runs in a shell of its own, and is followed by a launch that marks its end.
    const passed = sizesPassed(texts.map((text) => `bash -c '${text}'\n${serve} --tp end\n`).join(""));
    const runs = passed
      .map((size) => (size === "end" ? ";" : isBad(size) ? "bad" : ""))
      .join("")
      .split(";");
    expect(texts.filter((_, index) => !runs[index])).toEqual([]);
  });

  const valid = [
    "export $(cat site.txt)",
    "export `cat site.txt`",
    'declare "$NAME"=2',
    'typeset -x "${NAME}=2"',
    'while read -r line; do export "$line"; done < site.txt',
    'while IFS== read -r k v; do declare "$k=$v"; done < site.txt',
    'while IFS== read -r k v; do printf -v "$k" %s "$v"; done < site.txt',
    'while IFS== read -r k v; do eval "$k=$v"; done < site.txt',
    'eval "$(cat site.txt)"',
    'eval "export $(cat site.txt)"',
    "eval $NAME=2",
    ". /dev/stdin <<< TP=2",
    "set -a; . <(grep TP site.txt); set +a",
    "echo TP=2 > ~/.bashrc; source ~/.bashrc",
    "mkdir profiles; cp site.txt profiles/small.sh; source profiles/$1.sh",
    "printf -vTP 2",
    "printf -v 'TP[0]' 2",
    "read 'TP[0]' <<< 2",
    "read -aTP <<< 2",
    "read -ra TP <<< 2",
    "read -p size TP <<< 2",
    "REPLY=$TP; read <<< 2; TP=$REPLY",
    "TP[0]=2",
    "exec {TP}>/dev/null",
    "{ :; } {TP}>/dev/null",
    "coproc TP { sleep 0.2; }",
    'let "$NAME=2"',
    'let "${NAME}=2"',
    ": $(($NAME=2))",
    "[[ $((TP=2)) ]]",
    "A=(a b c); : ${A[TP=2]}",
    "X=TP=2; : $((X))",
    "X=TP=2; Y=$X; Z=Y; ((Z + 1))",
    "X='TP = 2'; let X",
    'X="$NAME=2"; N=$(($X))',
    "X=TP=2; A=(a b c); : ${A[X]}",
    "X=TP=2; [[ 2 -eq $X ]]",
    "[[ TP=2 -eq 2 ]]",
    "set -e; X=$(false)",
    "set -e; X=`exit 1`",
    'set -e; X="$(true && [ "$TP" = 2 ])"',
    "set -e; X=$(echo $TP | grep 2)",
    "set -e; f() { return 1; }; X=$(f)",
    "set -eo pipefail; false | cat",
    "set -e; set -o pipefail; X=$(false | cat)",
    "set -e; true | false",
    "while true; do exit; done",
    "until false; do exit; break; done",
    "for ((;;)); do exit; done",
    'while :; do [ "$TP" = 2 ] || exit; break; done',
    "f() { while :; do return; done; TP=auto; }; TP=2; f",
    "echo 2 | read X && TP=2",
    "X=$(false) || TP=2",
    "grep -q a <<< b || TP=2",
    "for ((TP=1; TP<2; TP++)); do :; done",
    'TP=; : "${!NAME:=2}"',
    "TP=; [[ ${TP:=2} ]]",
    "TP=; case ${TP:=2} in *) ;; esac",
    "TP=; for x in ${TP:=2}; do :; done",
    "select TP in 2; do break; done <<< 1",
    "small() { TP=2; }; $1",
    'small() { TP=2; }; "$@"',
    'use_small() { TP=2; }; f="use_$1"; $f',
    'use() { TP=$1; }; f="use 2"; $f',
    "use() { TP=2; }; SUDO=; $SUDO use",
    'use() { TP=2; }; f=(use now); "${f[@]}"',
    "use() { TP=2; }; time use",
    "use() { TP=2; }; \\use",
    'use() { TP=2; }; retry() { "$@"; }; retry use',
    "E=export; $E TP=2",
    "command -p export TP=2",
    "command . ./site.txt",
    "builtin source site.txt",
    "command_not_found_handle() { kill $$; }; nothing-here",
    "f() { if (($1 > 0)); then f $(($1 - 1)); else TP=2; fi; }; f 5",
    "f() { local -n out=$1; out=2; }; f TP",
    "declare -n R=TP; read R <<< 2",
    "declare -n R; R=TP; R=2",
    "declare -i TP; TP=1+1",
    "declare -i N; read N <<< 1+1; TP=$N",
    "f() { local -i n; n=2*2; TP=$n; }; f",
    "TP=2; readonly TP; export TP=auto",
    "declare -r TP=2; unset TP",
    "shopt -s expand_aliases; alias go='TP=2'\ngo",
    "shopt -s lastpipe; echo 2 | read TP",
    "shopt -s nocasematch; case A in a) TP=2;; esac",
    "shopt -s nullglob; TP=2; for f in *.none; do TP=auto; done",
    "trap 'TP=2' DEBUG",
    "trap 'TP=2' ERR; false",
    "trap 'exit 1' ERR; false",
    "trap 'TP=2' INT; kill -INT $$",
    "set -e; false",
    "set -o errexit; [[ $TP = 2 ]]",
    'set -euo pipefail; ok() { [ "$TP" = 2 ]; }; ok',
    "set -e; ok() { return 1; }; ok",
    "set -e; true && false",
    "set -e; (exit 1)",
    'set -e; test -n "${TP#auto}"',
    "set -e; echo $TP | grep -q 2",
    "set -e; f() { false; TP=; }; f",
    "set -e; f() { false; TP=2; }; f || true",
    "set -e; f() { false; TP=2; }; if f; then :; fi",
    "set -e; ! true; TP=2",
    "set -u; unset TP",
    "set -n",
    'if [ "$1" = small ]; then TP=; else TP=2; fi; : "${TP:?}"',
    'if [ "$1" = big ]; then declare -n TP=SIZE; fi; TP=2',
    "if has-gpu; then exit; else exit 1; fi",
    'TP=; : "${TP:?}"',
    "( exit 1 ) || TP=2",
    "echo 'return 1' > no.sh; . no.sh || TP=2",
    "cd nowhere || TP=2",
    "if ! cd nowhere; then TP=2; fi",
    "mkdir /dev/null/x || TP=2",
    "git no-such-command || TP=2",
    'echo "$TP" | grep -q 2 || TP=2',
    'grep -q 2 <<< "$TP" || exit',
    'expr "$TP" + 0 || TP=2',
    '[ "$(echo "$TP" | sed s/auto//)" = "" ] && TP=2',
    "[[ $TP =~ ^[[:digit:]]+$ ]] || TP=2",
    "[[ $TP < b ]] && TP=2",
    '[ "$TP" -eq "$TP" ] || TP=2',
    '[ "$TP" -ge 0 ] || TP=2',
    'printf %d "$TP"x || TP=2',
    "[[ $TP == +([0-9]) ]] || TP=2",
    'while [ -z "${TP#auto}" ]; do TP=2; done',
    "IFS=:; TP=2:",
    "cd sub; . ./env.sh",
    "cd sub && source env.sh",
    'cd "$(dirname "$0")/sub"; . ./env.sh',
    "pushd sub; . ./env.sh; popd",
    "R=$PWD; cd sub; . ./env.sh; cd $R",
    "cd sub; . $PWD/env.sh",
    "go() { cd sub; }; go; . ./env.sh",
    "[ -d sub ] && cd sub; . ./env.sh",
    "mkdir small; cp site.txt small/env.sh; cd $1; . ./env.sh",
    "echo TP=2 >> env.sh; . ./env.sh",
    "sed -i.bak s/auto/2/ env.sh; . ./env.sh",
    "F=env.sh; cat site.txt | tee $F; . ./$F",
    "{ echo TP=2; } > env.sh; . ./env.sh",
    "cp sub/env.sh .; . ./env.sh",
    "cp sub/* .; . ./env.sh",
    "ln -sf site.txt env.sh; . ./env.sh",
    "rm env.sh; TP=2; . ./env.sh",
  ];

  test.each(valid)("%s", (middle) => {
    for (const first of ["TP=", "TP=auto"]) {
      const text = `${first}\n${middle}\n${launch}\n`;
      expect(sizesPassed(text).filter(isBad), text).toEqual([]);
      expect(errors(text), text).toEqual([]);
    }
  });

  test.each([
    "",
    "set -euo pipefail; mkdir -p logs; echo starting $TP",
    'set -e; D=logs; mkdir -p $D; touch $D/a; cd "$(dirname "$0")"',
    "source venv/bin/activate",
    "set -e; false | cat",
    "set -eo pipefail; X=$(date | cat); Y=$(false || echo 1); f() { echo 1; }; Z=$(f)",
    "X=--a=1; N=$(echo 2 --all | wc -w); : $((N + ${#X})); [[ $X = a=b || $N -eq 2 ]]",
    "while true; do [ -d sub ] && break; [ -d none ] && exit; done",
    "f() { while :; do [ -d sub ] && return; done; }; f",
    "trap 'echo bye' EXIT INT TERM; ulimit -n 100; shopt -s extglob",
    'export A=1 "B=$1"; readonly C=1; declare -i D=1; unset E',
    "IFS=$'\\n\\t'; IFS=, read -r a b <<< 1,2",
    "while getopts a: opt; do :; done",
    "command -v nvidia-smi && echo yes",
    "f() { local -r x=$1; local IFS=,; }; f 1; f 2",
    '( export "$1" ); eval "$1" &',
    "TP=2; cd sub; cd ..; source ./env.sh",
    "TP=2; pushd sub; popd; cat env.sh; source ./env.sh",
    '"$HOME/bin/tool" --check; ${PYTHON:-true} prepare.py',
    'if false; then export "$1"; fi',
  ])("the error stays after %s", (middle) => {
    const text = `TP=auto\n${middle}\n${launch}\n`;
    expect(sizesPassed(text)).toEqual(["auto"]);
    expect(errors(text)).toEqual(["invalid-value"]);
  });
});

describe("after something that was not followed", () => {
  const unread = 'export "$1"';

  test.each([
    ["TP=", launch],
    ["TP=", `${serve} --tp "$TP"`],
    ["TP=", `${serve} --tp=$TP`],
    ["TP=", `bash -c "${launch}"`],
    ["TP=", `eval "${launch}"`],
    ["TP=", `bash <<E\n${launch}\nE`],
    ["FLAG=", `${serve} --trust-remote-code $FLAG 2`],
    ["A=(--tp auto)", `${serve} "\${A[@]}"`],
    ["A=(--tp auto)", `bash -c "${serve} \${A[*]}"`],
    ['A="--tp auto"', `${serve} $A`],
    ["T=xauto", `${serve} --tp \${T#x}`],
    ["T=4", `${serve} --tp $((T - 1)) --dp 2 --enable-dp-attention`],
    ["MORE=", `${serve} --tp 3 --dp 2 --enable-dp-attention $MORE`],
    ["M=", "python3 -m sglang.launch_server $M"],
  ])("%s; %s is a warning that names the line", (first, command) => {
    expect(errors(`${first}\n${command}\n`)).toHaveLength(1);
    const lowered = findings(`${first}\n${unread}\n${command}\n`).filter(({ severity }) =>
      /error|warning/.test(severity),
    );
    expect(lowered).toMatchObject([{ severity: "warning", message: expect.stringContaining(unread) }]);
  });

  test.each([
    "--tp eight",
    "--tp eight $MORE",
    "--tpp-size 2 $MORE",
    "--tp --port 1",
    "--tp 2 4",
    "--tp eight --port ${MORE:?}",
  ])("%s is an error", (flags) => {
    expect(errors(`MORE=\n${unread}\n${serve} ${flags}\n`)).toHaveLength(1);
  });

  test("a later turn of a loop is doubted too", () => {
    expect(errors(`TP=auto\nwhile read -r kv; do ${launch}; export "$kv"; done\n`)).toEqual([]);
  });

  test("a function that nothing calls is certain only of its own variables", () => {
    expect(errors(`TP=\nstart() { ${launch}; }\n`)).toEqual([]);
    expect(errors(`start() { local TP=; ${launch}; }\n`)).toEqual(["missing-value"]);
  });

  test.each([0, 20, 2000])("a library's function is followed with %i lines of comment", (lines) => {
    const library = `setup() {\n${"  # The site decides the layout of this cluster.\n".repeat(lines)}  . sub/env.sh\n}\n`;
    const { launches } = open(`. ./lib.sh\nTP=3\nsetup\n${launch}\n`, { beside: { ...beside, "lib.sh": library } });
    expect(launches.map(({ flags }) => flags.number("--tp-size"))).toEqual([2]);
  });
});

describe("files that a script changes", () => {
  const configured = `${serve} --config c.yaml`;

  test.each([
    `cd sub\n${configured}`,
    `cd "$1"\n${configured}`,
    `cd sub\nbash -c "${configured}"`,
    `yq -i '.tp-size = 2' c.yaml\n${configured}`,
    `envsubst < in.yaml > c.yaml\nbash -c "${configured}"`,
    `python3 render.py --out=c.yaml\n${configured}`,
    `cat > c.yaml <<E\ntp-size: SIZE\nE\nsed -i s/SIZE/2/ c.yaml\n${configured}`,
    `cat > job.sh <<E\n${serve} --tp SIZE\nE\nsed s/SIZE/2/ job.sh | bash`,
    `cat > job.sh <<E\n${serve} --tp SIZE\nE\ncat job.sh | sed s/SIZE/2/ | bash`,
    `cat > job.sh <<'E'\n${serve} --tp \\\nE\necho 2 >> job.sh\nbash job.sh`,
  ])("no error: %s", (text) => expect(errors(`${text}\n`)).toEqual([]));

  test.each([
    `cat c.yaml\n${configured}`,
    `cd sub\n${serve} --config ../c.yaml`,
    `cd "$(dirname "$0")"\n${configured}`,
    `cat > job.sh <<E\n${serve} --tp SIZE\nE\nchmod +x job.sh\nsbatch job.sh`,
  ])("an error: %s", (text) => expect(errors(`${text}\n`)).toEqual(["invalid-value"]));
});

describe("a script in a container", () => {
  const inImage = (script: string) => open(`docker run -p 3000:3000 lmsysorg/sglang:v0.5.8 bash -c '${script}'\n`);

  test.each([
    ["git pull", true],
    ["cd /sgl-workspace/sglang && git checkout origin/main", true],
    ["patch -p1 < fix.diff", true],
    ["pip install -U sglang", true],
    ['pip install -e "python[all]"', true],
    ["pip install git+https://example.com/sglang.git", true],
    ["sed -i s/a/b/ /sgl-workspace/sglang/python/sglang/srt/server_args.py", true],
    ["cp fix.py /sgl-workspace/sglang/python/sglang/srt/", true],
    ["cd /app && git pull", false],
    ["pip install -U transformers sglang-router", false],
    ["sed -i s/a/b/ /etc/hosts", false],
    ["echo git pull", false],
  ])("%s changes SGLang: %s", (step, changes) => {
    expect(changesSglang(step)).toBe(changes);
    expect(inImage(`${step}; ${serve}`).launches[0].release.exact).toBe(!changes);
    expect(inImage(`${serve}; ${step}`).launches[0].release.exact).toBe(true);
  });

  test.each(["pip ", "sed ", "cp ", "git -c ", " ", "$SGL"])("a huge command of `%s` hides no patch", (word) => {
    const huge = `x ${word.repeat(200_000)}`;
    expect([changesSglang(huge), changesSglang(`${huge}\ngit pull`)]).toEqual([false, true]);
  });

  test("a checkout on the host leaves the image's release exact", () => {
    expect(open(`git pull\ndocker run lmsysorg/sglang:v0.5.8 ${serve}\n`).launches[0].release.exact).toBe(true);
  });

  test.each([
    [`${serve} & node proxy.js`, false],
    [`node proxy.js & ${serve}`, false],
    [`${serve} & sleep 5; wait`, true],
    [`nvidia-smi; ${serve}`, true],
  ])("%s misses the published port: %s", (script, misses) => {
    expect(inImage(script).findings.some(({ rule }) => rule === "unreachable-host")).toBe(misses);
  });
});
