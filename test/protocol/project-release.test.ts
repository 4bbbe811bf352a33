import { test } from "vitest";
import { startEditor } from "./editor";

test("follows the files that hold the release as they come, change and go", async () => {
  const editor = await startEditor({ files: { "scripts/keep.txt": "" } });
  const found = ["unknown-flag «--torchao-config»"];
  editor.open("scripts/serve.sh", "python3 -m sglang.launch_server --model-path acme/m --torchao-config int8wo\n");
  await editor.expectFindings("scripts/serve.sh", found);
  for (const name of ["requirements-gpu.txt", "requirements/serving.txt"]) {
    editor.changeOnDisk(name, "sglang==0.5.4\n");
    await editor.expectFindings("scripts/serve.sh", []);
    editor.changeOnDisk(name, "sglang==0.5.18\n");
    await editor.expectFindings("scripts/serve.sh", found);
    editor.changeOnDisk(name, "sglang==0.5.4\n");
    await editor.expectFindings("scripts/serve.sh", []);
    editor.changeOnDisk(name, undefined);
    await editor.expectFindings("scripts/serve.sh", found);
  }
});
