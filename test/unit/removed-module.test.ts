import { expect, it } from "vitest";
import { check, open } from "../support/project";

const balancer = "sglang.srt.disaggregation.mini_lb";
const only = ["removed-module"];
const error = { only, findings: ["removed-module:error"] };
const none = { only, findings: [] };

it("is an error from the release that drops the module, and names its successor", () => {
  check(`python3 -m ${balancer} --port 8000\n`, { ...none, release: "0.5.1" });
  const { findings } = check(`python3 -m «${balancer}» --port 8000\n`, { ...error, release: "0.5.2" });
  expect(findings[0].message).toContain("removed in SGLang 0.5.2. Use sglang_router.launch_router.");
});

it("only informs at an assumed release", () => {
  check(`python3 -m «${balancer}»\n`, { only, findings: ["removed-module:info"] });
});

it.each([
  `# launchlint: sglang=0.5.9\nnohup python -u -m «${balancer}» > lb.log 2>&1 &\n`,
  `pip install sglang==0.5.9\nPY=/opt/venv/bin/python\n$PY -m «${balancer}»\n`,
  `docker run --rm lmsysorg/sglang:v0.5.9 python3 -m «${balancer}»\n`,
  `docker run --rm lmsysorg/sglang:v0.5.9 bash -c "python3 -m «${balancer}»"\n`,
  `pip install sglang==0.5.9\nfor port in 1 2; do python3 -m «${balancer}» --port $port; done\n`,
  "pip install sglang==0.5.18\npython3 -m «sglang.eval.loogle_eval»\n",
])("takes the release from the script: %s", (script) => {
  check(script, error);
});

it("judges each container by its own image", () => {
  const service = (name, tag, module) =>
    `  ${name}:\n    image: lmsysorg/sglang:${tag}\n    command: [python3, -m, ${module}]\n`;
  const text = `services:\n${service("old", "v0.4.10", balancer)}${service("new", "v0.5.9", `«${balancer}»`)}`;
  check(text, { ...error, file: "compose.yaml" });
});

it.each([`# python3 -m ${balancer}\n`, `echo python3 -m ${balancer}\n`, `pkill -f ${balancer}\n`])(
  "is silent where nothing runs it: %s",
  (script) => {
    check(script, { ...none, release: "0.5.9" });
  },
);

it("holds an upgrade back", () => {
  const script = `pip install sglang==0.5.1\npython3 -m sglang.launch_server --model-path m &\npython3 -m ${balancer}\n`;
  const { service, analysis } = open(script);
  const plan = service.planUpgrade(analysis, { version: "0.5.9", assumeUpgraded: true });
  expect(plan.impacts.map(({ finding }) => finding.rule)).toEqual(["removed-module"]);
  expect(plan.obstacles).toEqual(["1 problem would make it fail, which a person must fix"]);
  expect(plan.texts.size).toBe(0);
});
