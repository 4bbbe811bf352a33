import { describe, expect, test } from "vitest";
import { argvs, check, fixesOf, open, previews } from "../support/project";

const model = ["--model-path", "acme/small"];
const serve = "sglang serve --model-path acme/small";
const only = ["unknown-flag", "invalid-value", "stray-argument", "missing-model", "missing-value"];

function renames(file, marked) {
  check(marked, { file, only, findings: ["unknown-flag:error"], fixed: marked.replace("«--tp_size»", "--tp-size") });
}

describe("Kubernetes", () => {
  const file = "pod.yaml";
  const pod = (container, spec = "") =>
    `kind: Pod\nmetadata: {name: fast}\nspec:\n${spec}  containers:\n    - image: lmsysorg/sglang:v0.5.16\n${container.replace(/^/gm, "      ")}\n`;
  const command = "command: [python3, -m, sglang.launch_server]\n";

  test("argv is the command and then the args, with references filled in", () => {
    const env =
      "env:\n  - {name: ORG, value: acme}\n  - {name: MODEL, value: $(ORG)/small}\n  - {name: N, valueFrom: {}}";
    const args = 'args: [--model-path, $(MODEL), --tp, $(N), --api-key, "$$(ORG)", --dp, $(INJECTED)]\n';
    const [preview] = previews(pod(command + args + env), { file });
    expect(preview.argv).toEqual([...model, "--tp", "$(N)", "--api-key", "$(ORG)", "--dp", "$(INJECTED)"]);
    expect(preview.unknown).toEqual(["$(N)", "$(INJECTED)"]);
    expect(preview.env.MODEL).toBe("acme/small");
    expect(preview.release).toMatchObject({ version: "0.5.16", exact: true });
  });

  test("no shell expands the container's own variable", () => {
    const text = pod(`${command}args: [--model-path, m, --tp, «$TP», --dp, "\${DP}"]\nenv: [{name: TP, value: "2"}]`);
    check(text, { file, only, findings: ["invalid-value:error"] });
  });

  test("the pod tells GPUs, ports and names", () => {
    const rest = "ports: [{containerPort: 8000}]\nresources: {limits: {nvidia.com/gpu: 4}}";
    const selector = "  nodeSelector: {nvidia.com/gpu.product: NVIDIA-H200}\n";
    const { written } = open(pod(command + rest, selector), { file }).launches[0];
    expect(written.resources).toMatchObject({ gpusPerNode: { value: 4 }, gpuType: "NVIDIA-H200" });
    expect(written.publishedPorts).toMatchObject([{ value: 8000 }]);
    expect(written.names.map(({ text }) => text)).toContain("fast");
    const onHost = open(pod(command + rest, "  hostNetwork: true\n"), { file }).launches[0];
    expect(onHost.written.publishedPorts).toBeUndefined();
  });

  test("containers are found in every document, and those of one namespace are a group", () => {
    const resource = (name) => `metadata: {namespace: ${name}}\na: {b: [{main: {command: [sglang, serve, m]}}]}\n`;
    const { launches } = open(["x", "x", "y"].map(resource).join("---\n"), { file });
    const [first, second, third] = launches.map(({ written }) => written.group);
    expect([launches.length, first === second, first === third]).toEqual([3, true, false]);
  });

  test.each([
    `${command}args:\n  - --model-path=m\n  - "«--tp_size»=2"`,
    `command: [sh, -c]\nargs:\n  - >\n    ${serve}\n    «--tp_size» 2`,
    `command: [/entrypoint.sh]\nargs: [sglang, serve, m, «--tp_size», "2"]`,
    `args:\n  - ${serve} «--tp_size» 2`,
  ])("a fix lands in %j", (container) => renames(file, pod(container)));

  test.each([
    `${command}args:\n  - --model-path\n  - <model>\n  - --tp\n  - {{ .Values.tp | quote }}`,
    `${command}args:\n  - --model-path=m\n  {{- if .big }}\n  - --tp=8\n  {{- else }}\n  - --tp=3\n  {{- end }}`,
    'command: [pgrep, -f, "sglang serve"]',
    "command: [vllm, serve, m, --max-model-len, '8']",
  ])("silent on %j", (container) => {
    check(pod(container), { file, findings: [] });
  });
});

describe("Compose", () => {
  const file = "compose.yaml";
  const service = (text) => `services:\n  llm:\n${text.replace(/^/gm, "    ")}\n`;

  test("strings are split into words, and no shell runs", () => {
    const command = `command: |\n  --model-path \${MODEL:-acme/small}\n  --api-key 'a $$b' --tp \${TP} --x "{\\"a\\": 1}"`;
    const [preview] = previews(service(`entrypoint: python3 -m sglang.launch_server\n${command}`), { file });
    expect(preview.argv).toEqual([...model, "--api-key", "a $b", "--tp", "${TP}", "--x", '{"a": 1}']);
    expect(preview.unknown).toEqual(["${TP}"]);
  });

  test("what rests on a default is at most a warning", () => {
    check(service(`command: ${serve} --tp \${TP:-«eight»}`), { file, findings: ["invalid-value:warning"] });
  });

  test.each(["environment: {A: '1', B: }", "environment: [A=1, B]"])("%s", (environment) => {
    expect(previews(service(`command: ${serve}\n${environment}`), { file })[0].env).toEqual({ A: "1", B: "$B" });
  });

  test("ports and GPUs", () => {
    const devices = "deploy: {resources: {reservations: {devices: [{device_ids: ['0', '1']}]}}}";
    const text = `command: ${serve}\nports: ["127.0.0.1:80:8000/tcp", 22:22, {target: 90}]\n${devices}`;
    const { written } = open(service(text), { file }).launches[0];
    expect(written.publishedPorts.map(({ value }) => value)).toEqual([8000, 22, 90]);
    expect(written.resources.gpusPerNode.value).toBe(2);
    const onHost = open(service(`${text}\nnetwork_mode: host`), { file }).launches[0];
    expect(onHost.written.publishedPorts).toBeUndefined();
  });

  test.each([
    `command: >\n  ${serve}\n  «--tp_size» 2`,
    `command: bash -c "N=2; ${serve} «--tp_size» $$N"`,
    `entrypoint: [sglang, serve]\ncommand: [m, «--tp_size», "2"]`,
  ])("a fix lands in %j", (text) => renames(file, service(text)));
});

describe("Dockerfiles", () => {
  const file = "Dockerfile";

  test("the last ENTRYPOINT and CMD run, on the image that ARG and the stages lead to", () => {
    const text = [
      "ARG TAG=v0.5.14",
      "FROM --platform=linux/amd64 lmsysorg/sglang:${TAG} AS base",
      "ENV A=1",
      'ENV B="x $A"',
      'ENTRYPOINT ["python3", "-m", "sglang.launch_server"]',
      "FROM base",
      "EXPOSE 30000/tcp",
      'CMD ["--old"]',
      'CMD ["--model-path", \\',
      "     # the small one",
      '     "acme/small"]',
    ].join("\n");
    expect(previews(text, { file })).toMatchObject([
      { argv: model, env: { A: "1", B: "x 1" }, release: { version: "0.5.14", exact: false } },
    ]);
    expect(open(text, { file }).launches[0].written.publishedPorts).toMatchObject([{ value: 30000 }]);
  });

  test("the shell form sees ENV, and comment lines do not end it", () => {
    const text = `FROM python\nRUN pip install "sglang[all]==0.5.12"\nENV TP 2\nCMD ${serve} \\ \r\n# why\n\n  --tp $TP\n`;
    expect(previews(text, { file })).toMatchObject([{ argv: [...model, "--tp", "2"], release: { version: "0.5.12" } }]);
    check(text, { file, findings: [] });
  });

  test("an entry point alone gets its flags from docker run", () => {
    check('FROM lmsysorg/sglang\nENTRYPOINT ["sglang", "serve"]\n', { file, findings: [] });
  });

  test("a directive covers an instruction", () => {
    check(`FROM x\n# launchlint: disable=unknown-flag\nCMD ${serve} \\\n  --tp_size 2\n`, { file, findings: [] });
  });

  test.each([
    `CMD ${serve} \\\r\n  «--tp_size» 2\r\n`,
    'CMD ["sglang", "serve", "m", \\\n  "«--tp_size»", "2"]\n',
    `COPY <<EOF /start.sh\n${serve} «--tp_size» 2\nEOF\nCMD ["/start.sh"]\n`,
  ])("a fix lands in %j", (text) => renames(file, `FROM x\n${text}`));

  test("a removal keeps the lines continued", () => {
    check('FROM x\nCMD ["sglang", "serve", "m", \\\n  "«--num-prompts»", "2", \\\n  "--tp", "2"]\n', {
      file,
      findings: ["unknown-flag"],
      fixed: 'FROM x\nCMD ["sglang", "serve", "m", \\\n  "--tp", "2"]\n',
    });
  });
});

describe("scripts in other YAML", () => {
  const file = "task.yaml";

  test("SkyPilot", () => {
    const text = `envs: {MODEL: acme/small, KEY: null}\nresources: {accelerators: "H100:8", image_id: "docker:lmsysorg/sglang:v0.5.14"}\nrun: |\n  sglang serve --model-path $MODEL --api-key "$KEY"\n`;
    expect(previews(text, { file })).toMatchObject([
      { argv: [...model, "--api-key", "$KEY"], release: { version: "0.5.14", exact: true } },
    ]);
    expect(open(text, { file }).launches[0].written.resources.gpusPerNode.value).toBe(8);
    expect(previews(`${text}setup: uv pip install sglang==0.5.12\n`, { file })[0].release.version).toBe("0.5.12");
  });

  test("a workflow", () => {
    const text = `name: sglang serve --nonsense\njobs:\n  a:\n    container: {image: "lmsysorg/sglang:v0.5.14"}\n    steps:\n      - run: ${serve} --dp \${{ matrix.dp }} «--tp_size» 2\n`;
    renames(file, text);
    expect(previews(text, { file })[0].release.version).toBe("0.5.14");
  });

  test("the files of a ConfigMap", () => {
    const text = `data:\n  start.sh: |\n    ${serve}\n  pod.yaml: |\n    command: [sglang, serve, other]\n`;
    expect(argvs(text, { file })).toEqual([model, ["other"]]);
  });
});

test.each([
  `python3 -c 'print(«getattr(server_args, "port", 0)»)'\n`,
  `python3 -c "print(«getattr(server_args, \\"port\\", 0)»)"\n`,
  `python3 - <<'PY'\nprint(«getattr(server_args, "port", 0)»)\nPY\n`,
])("Python inside a script: %j", (text) => {
  check(text, { findings: ["defensive-getattr"], fixed: text.replace(/«.*»/, "server_args.port") });
});

test.each([
  ["compose.yaml", `services:\n  a:\n    ports: ["80:30000"]\n    command: ${serve}‸\n`, " --host 0.0.0.0"],
  ["compose.yaml", `services:\n  a:\n    ports: ["80:30000"]\n    command: >\n      ${serve}‸\n`, " --host 0.0.0.0"],
  ["Dockerfile", 'FROM x\nEXPOSE 30000\nCMD ["sglang", "serve", "--model-path", "m"‸]\n', ', "--host", "0.0.0.0"'],
  ["Dockerfile", "FROM x\r\nEXPOSE 30000\r\nCMD sglang serve \\\r\n  --model-path m‸\r\n", " \\\r\n  --host 0.0.0.0"],
  [
    "README.md",
    "- Apply:\n  ```yaml\n  containers:\n  - ports: [{containerPort: 30000}]\n    command:\n    - sglang\n    - serve\n    - --model-path=m‸\n\n  ```\n",
    "\n    - --host=0.0.0.0",
  ],
])("a flag is added in %s: %j", (file, text, added) => {
  const fixes = fixesOf(text.replace("‸", ""), "unreachable-host", { file });
  expect(Object.values(fixes)).toEqual([text.replace("‸", added)]);
});

test("a variable that keeps doubling becomes unknown", () => {
  const text = `FROM x\nENV A=ab\n${"ENV A=$A$A\n".repeat(60)}CMD ${serve} --api-key $A\n`;
  expect(previews(text, { file: "Dockerfile" })[0].unknown).toHaveLength(1);
});
