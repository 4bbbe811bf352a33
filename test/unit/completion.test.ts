import { describe, expect, test } from "vitest";
import { type Given, open, root, unmark } from "../support/project";

function complete(marked: string, given: Given & { trigger?: string } = {}) {
  const { text, cursor } = unmark(marked);
  const { service, analysis } = open(text, given);
  const { word, suggestions = [] } =
    service.completionAt([analysis], analysis.document.path, cursor, given.trigger) ?? {};
  const named = (label: string) => suggestions.find((each) => each.label === label);
  const accept = (label: string) =>
    named(label) && text.slice(0, word.start) + named(label).text + text.slice(word.end);
  return { suggestions, labels: suggestions.map(({ label }) => label), named, accept };
}

/** Accepting `label` turns the `«word»` around the cursor into `written`. */
function expectWritten(file: string, marked: string, label: string, written: string) {
  expect(complete(marked, { file }).accept(label)).toBe(marked.replace(/«.*»|‸/, () => written));
}

const serve = "python3 -m sglang.launch_server --model-path m";
const recipe = (block: string, more = "") =>
  `name: a\nmodel:\n  path: m\n  container: lmsysorg/sglang:v0.5.14\n${more}backend:\n  sglang_config:\n    decode:\n${block.replace(/^(?=.)/gm, "      ")}`;
const pod = (args: string, env = "") =>
  `containers:\n  - image: lmsysorg/sglang:v0.5.14\n${env}    command: [python3, -m, sglang.launch_server]\n    args:${args}\n`;
const environment = (lines: string) =>
  recipe("tp-size: 8\n").replace("backend:\n", `backend:\n  decode_environment:\n${lines}`);
const cookbook = "configs:\n  - hardware: h200\n    parameters:\n      model_path: m\n      tensor_parallel_size: 8\n";

describe("flags", () => {
  test.each([
    ["a.sh", `${serve} ‸`, "--page-size "],
    ["a.sh", `${serve} «-‸»`, "--page-size "],
    ["a.sh", `${serve} «--‸» --tp 2`, "--page-size "],
    ["a.sh", `${serve} «--pa‸»`, "--page-size "],
    ["a.sh", `${serve} «--pa‸ge-sise» 4`, "--page-size"],
    ["a.sh", `${serve} «pag‸»`, "--page-size "],
    ["a.sh", "sglang serve ‸", "--page-size "],
    ["a.sh", `${serve} \\\n  ‸`, "--page-size "],
    ["a.sh", `${serve} \\\r\n  «--p‸»\r\necho done\r\n`, "--page-size "],
    ["a.sh", `${serve} --cuda-graph-bs 1 2 ‸`, "--page-size "],
    ["a.sh", `ARGS=(\n  --tp 2\n  ‸\n)\n${serve} "\${ARGS[@]}"`, "--page-size "],
    ["a.sh", `if [[ $A ]]; then ARGS+=(«--‸»); fi\n${serve} "\${ARGS[@]}"`, "--page-size "],
    ["a.sh", `FLAGS="--tp 2 «--p‸»"\n${serve} $FLAGS`, "--page-size"],
    ["a.sh", `docker run img bash -c "${serve} «--‸» --tp 2"`, "--page-size "],
    ["a.sh", "sglang serve --model-path=m --tp=2 «--‸»", "--page-size="],
    ["a.sh", "sglang serve --model-path=m «--p‸»=4", "--page-size"],
    ["a.yaml", pod("\n      - --model-path\n      - m\n      - ‸"), "--page-size"],
    ["a.yaml", pod("\n      - --model-path=m\n      - «--pa‸»"), "--page-size="],
    ["a.yaml", pod(' ["--model-path", "m", "«--‸»"]'), "--page-size"],
    ["a.yaml", `run: |\n  ${serve} \\\n    ‸\n`, "--page-size "],
    ["a.yaml", `services:\n  a:\n    command: >\n      ${serve}\n      «--‸»\n`, "--page-size "],
    ["a.md", `\`\`\`bash\n${serve} \\\n  «--‸»\n\`\`\`\n`, "--page-size "],
    ["Dockerfile", `FROM a\nCMD ${serve} «--‸»\n`, "--page-size "],
    ["Dockerfile", 'FROM a\nCMD ["sglang", "serve", "--model-path", "m", ‸]\n', '"--page-size"'],
    ["a.py", 'cmd = ["python3", "-m", "sglang.launch_server", "«--‸»"]\n', "--page-size"],
    ["a.py", 'cmd = [\n  "python3", "-m", "sglang.launch_server",\n  ‸\n]\n', '"--page-size"'],
    ["a.py", 'import sglang\npopen_launch_server(m, url, other_args=["--tp", "2", "«--pa‸»"])\n', "--page-size"],
    ["a.py", `run(f"${serve} --tp {tp} «--‸»")\n`, "--page-size"],
    ["a.py", `run("${serve} «--page-‸»")\n`, "--page-size"],
  ])("%s: %j", (file, marked, written) => expectWritten(file, marked, "--page-size", written));

  test("are those of the launch's release and program", () => {
    expect(complete(`${serve} --‸`, { release: "0.4.6" }).labels).not.toContain("--moe-a2a-backend");
    expect(complete(`${serve} --‸`, { release: "0.5.14" }).labels).toContain("--moe-a2a-backend");
    const router = complete("python3 -m sglang_router.launch_router --‸").labels;
    expect([router.includes("--policy"), router.includes("--tp-size")]).toEqual([true, false]);
    expect(complete("python3 -m sglang_router.launch_server --‸").labels).toEqual(
      expect.arrayContaining(["--router-policy", "--tp-size"]),
    );
    expect(complete("python3 -m dynamo.sglang --‸").labels).toEqual(
      expect.arrayContaining(["--request-plane", "--tp-size"]),
    );
    expect(complete(`${serve} --‸`).labels).not.toContain("--request-plane");
  });

  test.each(["python3 train.py --sglang-‸", "python3 train.py --lr 1 --sglang-tp-size 2 --‸"])(
    "%s has the prefix",
    (marked) => {
      const { labels } = complete(marked);
      expect(labels).toContain("--sglang-page-size");
      expect(labels).not.toContain("--sglang-model-path");
      expect(labels).not.toContain("--page-size");
    },
  );

  test("leave out what is set, by any spelling, but not the word being typed", () => {
    const { labels } = complete(`${serve} --tp 2 --page-size‸ 4 --data-parallel-size 2`);
    expect(
      labels.filter((label) => /^--(?:tp|dp|tensor-parallel|data-parallel|page)-size$|^--model(?:-path)?$/.test(label)),
    ).toEqual(["--page-size"]);
    expect(complete(`${serve} \\\n  --‸\n  --page-size 2\n`).labels).not.toContain("--page-size");
    expect(complete(`${serve} --‸ --page-size 2`).labels).not.toContain("--page-size");
    expect(complete("python3 -m sglang_router.launch_router --decode a --‸").labels).toContain("--decode");
  });

  test("keep a flag that only some branches set", () => {
    expect(complete(`if [[ $A ]]; then X="--page-size 4"; else X=""; fi\n${serve} $X --‸`).labels).toContain(
      "--page-size",
    );
  });

  test("are long or short as the launch, the file or the configuration has them", () => {
    const sizes = (marked: string, given?: Given) =>
      complete(marked, given).labels.filter((label) => /^--(?:dp|data-parallel)-size$/.test(label));
    expect(sizes(`${serve} --‸`)).toEqual(["--dp-size"]);
    expect(sizes(`${serve} --tensor-parallel-size 2 --‸`)).toEqual(["--data-parallel-size"]);
    expect(sizes(`${serve} --tensor-parallel-size 2\n${serve} --‸`)).toEqual(["--data-parallel-size"]);
    expect(sizes(`${serve} --tp 2 --‸`, { options: { flagStyle: "long" } })).toEqual(["--data-parallel-size"]);
    expect(complete(`${serve} --‸`).named("--dp-size").names).toContain("--data-parallel-size");
  });

  test("put the common first and the deprecated last, and document each", () => {
    const { labels, suggestions, named } = complete("sglang serve --‸");
    expect(labels.slice(0, 8)).toEqual(expect.arrayContaining(["--model-path", "--tp-size", "--mem-fraction-static"]));
    const firstDeprecated = suggestions.findIndex(({ deprecated }) => deprecated);
    expect(firstDeprecated).toBeGreaterThan(300);
    expect(suggestions.slice(firstDeprecated).every(({ deprecated }) => deprecated)).toBe(true);
    expect(named("--tp-size").documentation()).toMatch(/integer.*default `1`/);
  });
});

describe("keys", () => {
  test.each([
    [recipe("‸"), "page-size", "page-size: "],
    [recipe("‸\n", "").concat("benchmark:\n  type: manual\n"), "page-size", "page-size: "],
    [recipe("tp-size: 8\n«pa‸»\ndp-size: 2\n"), "page-size", "page-size: "],
    [recipe("tp-size: 8\n«pa‸»: 4\n"), "page-size", "page-size"],
    [recipe("tp-size: 8\n«ena‸»\n"), "enable-dp-attention", "enable-dp-attention: true"],
    [recipe("tp_size: 8\n‸\n"), "page_size", "page_size: "],
    [recipe("{tp-size: 8, ‸}\n"), "page-size", "page-size: "],
    [recipe("tp-size: 8\nhalf-typ\n‸\n", "resources: [1, 2\n"), "page-size", "page-size: "],
    [recipe("tp-size: 8\n", "frontend:\n  type: sglang\n  args:\n    ‸\n"), "policy", "policy: "],
    ["tp-size: 8\n«pa‸»\n", "page-size", "page-size: "],
    [`${cookbook}      ‸\n`, "data_parallel_size", "data_parallel_size: "],
    ["sglang:\n  - server_groups:\n      - overrides:\n          ‸\n", "ep_size", "ep_size: "],
  ])("%j", (marked, label, written) => expectWritten("a.yaml", marked, label, written));

  test("leave out the block's own keys and the launcher's, but not those of a base", () => {
    const { labels } = complete(recipe("tp: 8\nenable-dp-attention: false\n‸\n"), { file: "a.yaml" });
    expect(
      labels.filter((label) => /^(?:tp-size|enable-dp-attention|model-path|nccl-port|config|page-size)$/.test(label)),
    ).toEqual(["page-size"]);
    const base = `base:\n${recipe("tp-size: 8\n").replace(/^(?=.)/gm, "  ")}`;
    const variant = `${base}override_a:\n  backend:\n    sglang_config:\n      decode:\n        ‸\n`;
    expect(complete(variant, { file: "a.yaml" }).labels).toContain("tp-size");
  });

  test.each(["0.5.5", "0.5.14", "0.5.18"])("of a --config file all load in %s", (release) => {
    const given = { file: "a.yaml", release };
    const { suggestions } = complete("tp-size: 8\n‸\n", given);
    const text = suggestions.map(({ text }) => (text.endsWith(" ") ? `${text}1` : text)).join("\n");
    const [launch] = open(`tp-size: 8\n${text}\n`, given).launches;
    expect(suggestions.length).toBeGreaterThan(200);
    expect(launch.refusedKeys.map(({ text }) => text)).toEqual([]);
    expect(launch.binding.faults.filter(({ kind }) => !/^bad-/.test(kind))).toEqual([]);
  });

  test("are completed in a heredoc that a launch reads", () => {
    expectWritten(
      "a.sh",
      `cat > c.yaml <<EOF\ntp-size: 2\n«pa‸»\nEOF\n${serve} --config c.yaml`,
      "page-size",
      "page-size: ",
    );
  });

  test("come from the launch that names the file, at its release", () => {
    const beside = { "c.yaml": "\n" };
    const { service, analysis } = open(`${serve} --config c.yaml`, { release: "0.5.5", beside });
    const own = service.analyze({ path: `${root}/c.yaml`, text: "\n" });
    const labels = service.completionAt([analysis, own], own.document.path, 0).suggestions.map(({ label }) => label);
    expect([labels.includes("tp-size"), labels.includes("model-path")]).toEqual([true, false]);
  });
});

describe("choices", () => {
  test.each([
    ["a.sh", `${serve} --attention-backend ‸`],
    ["a.sh", `${serve} --attention-backend «f‸» --tp 2`],
    ["a.sh", `${serve} --attention-backend=‸`],
    ["a.sh", `${serve} --attention-backend "‸"`],
    ["a.sh", `B=«tri‸ton»\n${serve} --attention-backend "$B"`],
    ["a.sh", `${serve} --attention-backend \${B:-«f‸»}`],
    ["a.sh", "python3 train.py --sglang-attention-backend ‸"],
    ["a.yaml", recipe("attention-backend: ‸\ntp-size: 8\n")],
    ["a.yaml", pod("\n      - --attention-backend\n      - ‸")],
    ["a.py", 'cmd = ["sglang", "serve", "--attention-backend", "‸"]\n'],
  ])("%s: %j", (file, marked) => expectWritten(file, marked, "fa3", "fa3"));

  test("have their lines, and those that configuration adds", () => {
    const { named, labels } = complete(`${serve} --attention-backend ‸`, {
      options: { extraChoices: { "--attention-backend": ["ours"] } },
    });
    expect(named("fa3").documentation()).toMatch(/\w+ \w+/);
    expect(labels).toContain("ours");
    expect(labels).not.toContain("--tp-size");
    expect(complete(`${serve} --speculative-algorithm ‸`).labels[0]).toBe("EAGLE");
  });

  test("stay text in YAML", () => {
    expectWritten("a.yaml", recipe("disaggregation-mode: ‸\n"), "null", '"null"');
    expect(complete(recipe("enable-dp-attention: ‸\n"), { file: "a.yaml" }).labels).toEqual(["true", "false"]);
  });

  test("are all that a space brings up", () => {
    expect(complete(`${serve} --attention-backend ‸`, { trigger: " " }).labels).toContain("fa3");
    expect(complete(`${serve} --trust-remote-code ‸`, { trigger: " " }).labels).toEqual([]);
  });
});

describe("variables", () => {
  const name = "SGLANG_ENABLE_JIT_DEEPGEMM";
  test.each([
    ["a.sh", `export «SGL‸»\n${serve}`, `${name}=`],
    ["a.sh", `export ‸\n${serve}`, `${name}=`],
    ["a.sh", `«SGL‸»=1 ${serve}`, name],
    ["a.sh", `«SGL‸» ${serve}`, `${name}=`],
    ["a.sh", `docker run -e «SG‸» img ${serve}`, `${name}=`],
    ["Dockerfile", `FROM a\nENV «SGL‸»\nCMD ${serve}\n`, `${name}=`],
    ["a.yaml", environment("    «SGL‸»\n"), `${name}: `],
    ["a.yaml", `services:\n  a:\n    command: ${serve}\n    environment:\n      A: b\n      «SGL‸»\n`, `${name}: `],
    ["a.yaml", `envs:\n  «SGL‸»\nrun: ${serve}\n`, `${name}: `],
    ["a.yaml", pod(" []", "    env:\n      - name: «SGL‸»\n        value: a\n"), name],
    ["a.yaml", `services:\n  a:\n    command: ${serve}\n    environment:\n      - «SGL‸»\n`, `${name}=`],
  ])("%s: %j", (file, marked, written) => expectWritten(file, marked, name, written));

  test("are the release's, less those that are set", () => {
    expect(complete(`export SGL‸\n${serve}`, { release: "0.4.6" }).labels).not.toContain(name);
    expect(complete(`export ${name}=1 SGL‸\n${serve}`).labels).not.toContain(name);
    expect(complete(`export SGL‸\n${serve}`).named(name).documentation()).toMatch(/environment variable/);
  });

  test("have values where they are switches", () => {
    expectWritten("a.sh", `export ${name}=‸\n${serve}`, "0", "0");
    expectWritten("a.yaml", environment(`    ${name}: ‸\n`), "1", '"1"');
  });
});

test.each([
  ["a.sh", "# launchlint: «dis‸»\n", "disable", "disable="],
  ["a.sh", "# launchlint: sglang=«0.5.‸»\n", "0.5.14", "0.5.14"],
  ["a.yaml", "# launchlint: sglang=0.5.14 disable=unknown-flag,‸\n", "flag-style", "flag-style"],
  ["a.md", "<!-- launchlint: disable-file=«fl‸» -->\n", "flag-style", "flag-style"],
])("in a comment of %s: %j", expectWritten);

test.each([
  ["a.sh", "ls --‸"],
  ["a.sh", `${serve}\ncurl --‸`],
  ["a.sh", `${serve} | tee --‸`],
  ["a.sh", `${serve} > ‸`],
  ["a.sh", `${serve} # --‸`],
  ["a.sh", `${serve}\n‸`],
  ["a.sh", `${serve} --tp ‸`],
  ["a.sh", `${serve} --tp $‸`],
  ["a.sh", `${serve} --fork-only ‸`],
  ["a.sh", `${serve} --chat-template "a --‸"`],
  ["a.sh", `${serve} --download-dir /data/‸`],
  ["a.sh", `docker run --‸ img ${serve}`],
  ["a.sh", `${serve}\npython3 report.py --‸`],
  ["a.sh", "# launchlint: disable=flag-style -- because ‸"],
  ["a.yaml", `${recipe("tp-size: 8\n")}benchmark:\n  ‸\n`],
  ["a.yaml", "name: a\n‸\n"],
  ["a.yaml", "model-path: a\nlearning-rate: 1\n‸\n"],
  ["a.md", `Run ${serve} --‸`],
  ["a.py", 'import sglang\nrun(["git", "--‸"])\n'],
  ["a.txt", `${serve} --‸`],
])("nothing in %s: %j", (file, marked) => expect(complete(marked, { file }).labels).toEqual([]));

test("the speculative algorithms are those that the release starts with", () => {
  const at = (version) => complete(`# launchlint: sglang=${version}\n${serve} --speculative-algorithm ‸`).labels.sort();
  const older = ["DFLASH", "EAGLE", "EAGLE3", "NEXTN", "NGRAM", "STANDALONE"];
  expect(at("0.5.11")).toEqual(older);
  expect(at("0.5.15")).toEqual([...older, "FROZEN_KV_MTP"].sort());
  expect(at("0.5.16")).toEqual([...older, "FROZEN_KV_MTP", "DSPARK"].sort());
  expect(complete(`${serve} --spec‸`).named("--speculative-algorithm").kind).toBe("choosing");
});

test("python -m completes to an entry point, and a dot brings up nothing else", () => {
  expectWritten("a.sh", "python3 -u -m «sglang.‸»", "sglang.launch_server", "sglang.launch_server");
  expect(complete("python -m sglang_r‸", { trigger: "." }).labels).toHaveLength(2);
  expect(complete("python -m sglang.bench‸").labels).toEqual([]);
  expect(complete(`${serve} --attention-backend 0.‸`, { trigger: "." }).labels).toEqual([]);
});

describe("before a launch is written", () => {
  test.each([
    ["SGLANG_FLAGS=(\n  --tp 2\n  «--p‸»\n)\n", "--page-size", "--page-size "],
    ["ARGS=(--model-path $(pwd) «--‸»)", "--page-size", "--page-size "],
    ['FLAGS="--mem-fraction-static 0.8 «--p‸»"\n', "--page-size", "--page-size"],
    ["SERVER_ARGS+=(--attention-backend ‸)\n", "triton", "triton"],
    ["ROUTER_ARGS=(«--‸»)\n", "--policy", "--policy "],
    ["export «SGLANG_‸»\n", "SGLANG_ENABLE_JIT_DEEPGEMM", "SGLANG_ENABLE_JIT_DEEPGEMM="],
  ])("%j completes", (marked, label, written) => expectWritten("a.sh", marked, label, written));

  test.each([
    "ARGS=(--verbose --‸)\n",
    `OPTIONS=(--fail --‸)\ncurl "\${OPTIONS[@]}"\n${serve}\n`,
    `${serve}\nNOTE="the server is ‸"\n`,
    `${serve}\nMODELS=(small ‸)\n`,
  ])("%j does not", (marked) => expect(complete(marked).labels).toEqual([]));
});
