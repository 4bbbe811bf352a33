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

test.each([
  [
    'TABLE = {"«--context-length»": "8192", "--max-prefill-tokens": "4096", "--mem-fraction-static": "0.8"}  # sglang\n',
  ],
  [
    'class Run(Base):\n    «sglang_enable_dp_attention» = True\n    sglang_context_length = 8192\n    sglang_speculative_algorithm = "EAGLE"\n',
  ],
  ['deploy(env={"«SM_SGLANG_TP_SIZE»": "4"})\n'],
])("settings that other code turns into flags get the notice: %j", (marked) => {
  check(marked, { file: "job.py", findings: ["unread-launch:info"] });
});

test.each([
  "args.sglang_context_length = 1\nargs.sglang_max_total_tokens = 2\nargs.sglang_enable_dp_attention = True\n",
  "make(sglang_context_length=a, sglang_max_total_tokens=b, sglang_enable_dp_attention=c)\n",
  'sglang = has_flag("--context-length") or has_flag("--max-total-tokens") or argv.index("--dist-init-addr")\n',
  'size = os.environ.get("SM_SGLANG_TP_SIZE")\n',
])("code that only handles such settings gets none: %j", (text) => {
  check(text, { file: "job.py", findings: [], only: ["unread-launch"] });
});
