import { expect, test } from "vitest";
import { open } from "../support/project";

const page = (fields) => `const lookupData = { "model": "moe", ${fields} };
export const command = "python3 -m sglang.launch_server --model-path acme/moe --tp 8 --dp 8 --enable-dp-attention";
`;

test("a page's own version is its probable release, so its flags are not called deprecated", () => {
  const { launches, findings } = open(page('"version": "v0.5.14"'), { file: "page.jsx" });
  expect(launches[0].release).toMatchObject({ version: "0.5.14", exact: false });
  expect(findings).toEqual([]);
});

test("a version deeper in the data is not the page's", () => {
  const { launches } = open(page('"driver": { "version": "0.5.14" }'), { file: "page.jsx" });
  expect(launches[0].release.evidence).toBe("nothing names a release");
});
