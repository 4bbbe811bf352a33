import { describe, expect, test } from "vitest";
import { argvs, check, type Given, previews } from "../support/project";

const serve = "python3 -m sglang.launch_server";
const lines = (text: string, given?: Given) =>
  argvs(text, given)
    .map((argv) => argv.join("|"))
    .sort();

// What bash 5.2 passes.
describe("text that the script itself prints or reads", () => {
  test.each([
    [`f() { echo note >&2; echo "--tp $1"; }\n${serve} $(f 4)`, "--tp|4"],
    [`f() { case $1 in a) echo 8;; *) printf '%s\\n' 2;; esac; }\nT=$(f a)\n${serve} $T`, "8"],
    [`f() { for i in 1 2; do echo $i; done; }\ng() { echo "$(f)" 3; }\n${serve} $(g)`, "1|2|3"],
    [`f() { echo "${serve} --tp $1"; }\nCMD=$(f 2)\neval "$CMD"`, "--tp|2"],
    [`f() { echo 1; }\nfor t in $(f); do ${serve} $t; done`, "1"],
    [`D=1\n${serve} $([ $D = 1 ] && echo --a) $(if [ $D = 2 ]; then echo --b; fi)`, "--a"],
    [`G=(0 1)\n${serve} $(IFS=,; echo "\${G[*]}")`, "0,1"],
    [`${serve} --a \`# why\` \\\n  --b`, "--a|--b"],
    [`G=0,1,2\n${serve} $(echo $G | tr ',' '\\n' | wc -l) $(echo $G | awk -F, '{print NF}')`, "3|3"],
    [`${serve} $(cut -d: -f2 <<< a:b) $(echo AB | tr A-Z a-z) $(expr 1 + 2) "$(seq -s ' ' 2)"`, "b|ab|3|1 2"],
    [`printf -v P '%d%02d' 300 5\n${serve} $P`, "30005"],
    [`A=("a b" c)\nbash -c "${serve} $(printf '%q ' "\${A[@]}") \${A[*]@Q}"`, "a b|c|a b|c"],
    [`IFS=' ,' read -r a b c <<< " 1 , 2,,x y "\n${serve} "$a" "$b" "$c"`, "1|2|,x y"],
    [`IFS=, read -ra Z <<< "p,,q,"\n${serve} "\${Z[@]}"`, "p||q"],
    [`mapfile -t A <<E\na b\nc\nE\n${serve} "\${A[@]}"`, "a b|c"],
    [`add() { local -n to=$1; to+=("$2"); }\nA=(a)\nadd A b\n${serve} "\${A[@]}"`, "a|b"],
    [`A=(a b c)\nunset 'A[1]'\n${serve} "\${A[@]}"`, "a|c"],
    [`E=()\n${serve} a "\${E[@]+"\${E[@]}"}"`, "a"],
    [`ON=true; A=a\nif $ON; then A=b; fi\n${serve} $A`, "b"],
    [`M=a-FP8; Q=a\nif [[ $M =~ FP8|fp8 ]]; then Q=b; fi\n${serve} $Q`, "b"],
    [`case a in a) A=1 ;& b) A+=2 ;;& *) A+=3;; esac\n${serve} $A`, "123"],
    [`bash -c '${serve} --tp "$1" "\${@:2}"' _ 4 --a`, "--tp|4|--a"],
    [`bash -c 'exec "$0" "$@"' ${serve} --a`, "--a"],
    [`bash -s -- 4 <<'E'\n${serve} $1\nE`, "4"],
    [`echo "${serve} --a" | bash`, "--a"],
    ["python3 -msglang.launch_server --a", "--a"],
    [`tmux send-keys -t a "${serve} --a" C-m`, "--a"],
    [`su - user -c "${serve} --a"`, "--a"],
    [`sbatch -N1 --wrap="${serve} --a"`, "--a"],
  ])("%s", (text, argv) => expect(lines(text)).toEqual([argv]));

  test("a loop over the lines of a heredoc gives a launch for each", () => {
    expect(lines(`while read -r m t; do ${serve} $m $t; done <<E\na 1\nb 2\nE`)).toEqual(["a|1", "b|2"]);
  });

  test("output is unknown where another program prints, the function exits, or no branch gives a value", () => {
    expect(lines(`f() { echo 1; hostname; }\n${serve} $(f)`)).toEqual(["$(f)"]);
    expect(lines(`f() { [ -n "$G" ] || exit 1; echo 2; }\n${serve} $(f)`)).toEqual(["$(f)", "2"]);
    expect(lines(`f() { n=$(nproc); if [ $n = 1 ]; then echo 2; else echo $n; fi; }\n${serve} $(f)`)).toEqual(["$(f)"]);
    expect(lines(`f() { echo no such GPU; return 1; }\n${serve} $(f)`)).toEqual(["$(f)"]);
    check(`f() { case $G in a) echo 2;; esac; }\n${serve} --model-path m --tp $(f)`, { findings: [] });
  });

  test("calls that double at each level leave the rest of the script checked", () => {
    const calls = Array.from({ length: 30 }, (_, n) => `f${n + 1}() { echo $(f${n}) $(f${n}); }`).join("\n");
    check(`f0() { echo a; }\n${calls}\nX=$(f30)\n${serve} --model-path m «--tp_size» 1`, {
      findings: ["unknown-flag"],
    });
  });

  test("a flag is fixed where it is printed, or given to the inner shell", () => {
    const script = (flag) => `f() { echo "${flag} 1"; }\n${serve} --model-path m $(f)`;
    check(script("«--page_size»"), { findings: ["unknown-flag"], fixed: script("--page-size") });
    const inner = (flag) => `bash -c '${serve} "$@"' _ --model-path m ${flag} 1`;
    check(inner("«--page_size»"), { findings: ["unknown-flag"], fixed: inner("--page-size") });
  });
});

test("what xargs fills in is unknown", () => {
  check(`seq 2 | xargs -I{} ${serve} --model-path m --tp {}`, { findings: [] });
  check(`seq 2 | xargs -n1 ${serve} --model-path m --tp`, { findings: [] });
});

test("angle brackets in quotes are text, unless they look like something to fill in", () => {
  const [launch] = previews(`${serve} --a '<b>' "x <think> y" "<path>" '<MODEL>'`);
  expect(launch?.unknown).toEqual(["<path>", "<MODEL>"]);
  check(`A="--tp <n>"\n${serve} --model-path m $A`, { findings: [] });
});

test("an array that is not closed yet leaves the launch after it readable", () => {
  const text = `A=(\n  «--page_size» 1\n${serve} --model-path m "\${A[@]}"\n`;
  check(text, { findings: ["unknown-flag"] });
});

test("a script that never names SGLang is read if it sources one that starts it", () => {
  const beside = { "lib.sh": `start() { ${serve} --model-path m "$@"; }` };
  check('source "$(dirname "$0")/lib.sh"\nstart «--page_size» 1', { beside, findings: ["unknown-flag"] });
});

test("wrappers give variables, releases and GPUs", () => {
  const ray = `ray job submit --runtime-env-json='{"env_vars": {"A": "1"}}' -- python3 train.py --sglang-page-size 1`;
  expect(previews(ray)[0]?.env).toEqual({ A: "1" });
  expect(previews(`uv run --with sglang==0.5.7 ${serve}`)[0]?.release).toMatchObject({ version: "0.5.7", exact: true });
  check(`#SBATCH --gpus=«2»\n${serve} --model-path m --tp 4`, { findings: ["gpu-count"] });
  check(`#SBATCH --gpus=8\n${serve} --model-path m --tp 4`, { findings: [] });
});

test.each(["cat <<'E' | kubectl apply -f -", "kubectl apply -f - <<E", "cat > pod.yaml <<E"])("%s", (head) => {
  expect(lines(`${head}\napiVersion: v1\ncontainers:\n- command: [sglang, serve, m]\nE`)).toEqual(["m"]);
});
