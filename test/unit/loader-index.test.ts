import { expect, test } from "vitest";
import { LoaderIndex } from "../../server/src/project/loader-index";
import { memoryHost } from "../../server/src/project/memory-host";

const loader = "source ../lib.sh\n";

/** The loaders that an index finds among some files, and the files that it reads for that. */
function search(index: LoaderIndex, files: Record<string, string>) {
  const host = memoryHost("/w", files);
  const read: string[] = [];
  const recording = (path: string, root: string) => {
    read.push(path);
    return host.read(path, root);
  };
  return { found: [...index.loadersIn("/w", { ...host, read: recording }).keys()].sort(), read };
}

test("only what has changed is read again", () => {
  const index = new LoaderIndex();
  const files = { "a/run.sh": loader, "b/run.sh": "ls\n" };
  expect(search(index, files).found).toEqual(["/w/a/run.sh"]);
  expect(search(index, files).read).toEqual([]);
  for (const path of ["/w/b/run.sh", "/w/.git/hooks/run.sh", "/elsewhere/run.sh"]) index.changed(path);
  expect(search(index, { ...files, "b/run.sh": loader })).toEqual({
    found: ["/w/a/run.sh", "/w/b/run.sh"],
    read: ["/w/b/run.sh"],
  });
});

test("a folder that is moved takes its files along", () => {
  const index = new LoaderIndex();
  search(index, { "a/run.sh": loader });
  for (const path of ["/w/a", "/w/b"]) index.changed(path);
  expect(search(index, { "b/run.sh": loader }).found).toEqual(["/w/b/run.sh"]);
});
