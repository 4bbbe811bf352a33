import { expect, test } from "vitest";
import { check } from "../support/project";

const serve = "python3 -m sglang.launch_server --model-path acme/small";
const flags = "--mem-fraction-static 0.8 --chunked-prefill-size 4096 --max-running-requests 8";

test("a script with CR alone is told so, once", () => {
  const marked = `#!/bin/bash\r${serve.replace("sglang.launch_server", "«$&»")}\r${serve}\r`;
  const { findings } = check(marked, { findings: ["unread-launch:info"] });
  expect(findings[0].message).toContain("Save it with LF");
});

test("flags that reach no launch get the notice", () => {
  check(`./start-sglang ${flags.replace("--mem-fraction-static", "«$&»")}\n`, { findings: ["unread-launch:info"] });
});

test.each([
  ["a.sh", `# ${serve}\necho "${serve}"\npkill -f "${serve}"\n`],
  ["a.sh", `cat <<EOF\n${serve}\nEOF\n`],
  ["a.sh", `sglang serve --model-path acme/m --num-gpus 2\n`],
  ["a.sh", `vllm serve acme/small --max-num-seqs 8 # unlike sglang\n`],
  ["a.sh", `./start-sglang ${flags}\n${serve}\n`],
  ["a.md", `Start it with\n${serve}\n\n\`\`\`diff\n+${serve}\n\`\`\`\n`],
  ["CHANGELOG.md", `\`\`\`bash\n./start-sglang ${flags}\n\`\`\`\n`],
])("%s with %j gets none", (file, text) => {
  check(text, { file, findings: [], only: ["unread-launch"] });
});
