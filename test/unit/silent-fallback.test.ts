import { test } from "vitest";
import { check } from "../support/project";

const launch = "python3 -m sglang.launch_server --model-path m";
const only = ["silent-fallback"];

test("a near miss of a variable that the script sets", () => {
  check(`DP_SIZE=2\n${launch} --dp "\${«DP_SIZ»:-1}"`, {
    findings: only,
    fixed: `DP_SIZE=2\n${launch} --dp "\${DP_SIZE:-1}"`,
  });
  check(`PORT=1\nP=\${«PROT»:-2}\n${launch} --port $P`, {
    findings: only,
    fixed: `PORT=1\nP=\${PORT:-2}\n${launch} --port $P`,
  });
});

test("a default without a colon, on an empty variable", () => {
  check(`DP=\n${launch} --dp «\${DP-1}»`, { findings: only, only, fixed: `DP=\n${launch} --dp \${DP:-1}` });
});

test.each([
  ["", "${PORT:-30000}"],
  ["", "${PORT-30000}"],
  ["TP_SIZE=8", "${EP_SIZE:-1}"],
  ["ISL=8", "${OSL:-1}"],
  ["PORT1=8", "${PORT2:-1}"],
  ["MODEL=m", "${MODE:-1}"],
  ["NNODES=2", "${NODES:-1}"],
  ["DP_SIZE=2; DP_SIZ=${DP_SIZ:-1}", "$DP_SIZ"],
  ["V=2", "${V-1}"],
])("silent after `%s` on %s", (before, value) => {
  check(`${before}\n${launch} --port ${value}`, { findings: [], only });
});

test("a null in a --config file", () => {
  const text = "model-path: m\ntp-size: 2\n";
  check(`${text}«served-model-name»: null\n`, { file: "server.yaml", release: "0.5.18", findings: only, fixed: text });
  // The later loader skips a null.
  check(`${text}served-model-name: null\n`, { file: "server.yaml", findings: [] });
  check(`${text}served-model-name: "None"\n`, { file: "server.yaml", findings: [] });
});
