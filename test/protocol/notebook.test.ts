import { test } from "vitest";
import { startEditor } from "./editor";

test("cells are read in the notebook editor, at the release that another cell installs", async () => {
  const editor = await startEditor();
  const cell = (id) => `${editor.uriOf("demo.ipynb").replace(/^file:\/\//, "vscode-notebook-cell:")}#${id}%3D%3D`;
  const [install, serve, prose] = ["W0", "W1", "W2"].map(cell);
  editor.open(
    serve,
    "!python -m sglang.launch_server --model-path acme/small --cuda-graph-max-bs-decode 8\n",
    "python",
  );
  await editor.expectFindings(serve, []);
  editor.open(install, "%pip install sglang==0.5.8\n", "python");
  await editor.expectFindings(serve, ["unknown-flag «--cuda-graph-max-bs-decode»"]);
  editor.replace(install, "0.5.8", "0.5.18");
  await editor.expectFindings(serve, []);
  editor.open(prose, "```bash\nsglang serve --model-path acme/small --tp eight\n```\n", "markdown");
  await editor.expectFindings(prose, ["invalid-value «eight»"]);
});
