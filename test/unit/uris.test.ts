import { expect, test } from "vitest";
import { nameOfVirtual, pathOfUri, uriOfPath } from "../../server/src/lsp/uris";

test.each([
  ["file:///home/me/my%20recipes/a%23b%25.sh", "/home/me/my recipes/a#b%.sh"],
  ["file:///c%3A/My%20Recipes/serve.sh", "c:/My Recipes/serve.sh"],
  ["file://host/share/serve.sh", "//host/share/serve.sh"],
  ["file:///r%C3%A9sum%C3%A9/a%5Cb.sh", "/résumé/a\\b.sh"],
])("%s and its path convert both ways", (uri, path) => {
  expect(pathOfUri(uri)).toBe(path);
  expect(uriOfPath(path)).toBe(uri);
});

test.each([
  ["file:///C:/Recipes/", "c:/Recipes"],
  ["file:///C%3A/", "c:/"],
  ["file://localhost/a/b", "/a/b"],
  ["file:////host/share/b", "//host/share/b"],
  ["file://///host/share/b", "//host/share/b"],
  ["untitled:/a/new.sh", "/a/new.sh"],
  ["untitled:Untitled-1", undefined],
  ["git:/a/serve.sh?ref", undefined],
])("%s is at %s", (uri, path) => {
  expect(pathOfUri(uri)).toBe(path);
});

test("documents that are not on disk get distinct plain names, with their extension", () => {
  const names = ["git:/a/serve.sh?old", "git:/a/serve.sh?new", "other:/../serve.sh"].map(nameOfVirtual);
  expect(new Set(names).size).toBe(3);
  for (const name of names) expect(name).toMatch(/^[^/]+\.sh$/);
});
