import type { PythonTree } from "../../syntax/python/tree";
import { childrenOf } from "../../syntax/python/tree";

export type Constructor = "Engine" | "Runtime" | "ServerArgs";

/** Where SGLang defines or exports each. The diffusion runtime's `ServerArgs` is another class. */
const homes: ReadonlyMap<string, readonly Constructor[]> = new Map([
  ["sglang", ["Engine", "Runtime", "ServerArgs"]],
  ["sglang.srt.entrypoints.engine", ["Engine"]],
  ["sglang.srt.server", ["Engine", "Runtime"]],
  ["sglang.lang.backend.runtime_endpoint", ["Runtime"]],
  ["sglang.srt.server_args", ["ServerArgs"]],
]);

const call =
  /\b(?:Engine|Runtime|ServerArgs)\((?<!\bclass \w+\()\s*(?:#.*\s*)*(?:\w+\s*=|\*\*|["']|\w+\s*,)|\b(?:Engine|Runtime|ServerArgs) as \w/;

export function mayConstruct(text: string, prelude = ""): boolean {
  const isNamed = ["Engine", "Runtime", "ServerArgs"].some((name) => text.includes(name));
  return isNamed && call.test(text) && /\bsgl(?:ang)?\b/.test(prelude + text);
}

/** The dotted names by which a text can call SGLang's classes. `prelude` has the imports of a notebook's other cells. */
export function constructorsIn(tree: PythonTree, prelude = ""): Map<string, Constructor> {
  const own = tree.all("ImportStatement").map((node) =>
    childrenOf(node)
      .map((part) => tree.text(part))
      .join(" "),
  );
  const earlier = prelude.match(/^(?:from [\w.]+ )?import (?:\([^)]*\)|[^#\n]*)/gm) ?? [];
  const meanings = new Map<string, Set<string>>();
  const bind = (name: string, meaning: string): void => {
    meanings.set(name, (meanings.get(name) ?? new Set()).add(meaning));
  };
  for (const statement of [...earlier, ...own]) {
    const [, from, list = ""] =
      /^(?:from ?(\S+) )?import (.*)/s.exec(statement.replace(/ ?\. ?(?!import\b)/g, ".")) ?? [];
    for (const [, name = "", alias] of list.matchAll(/([\w.]+)(?:\s+as\s+(\w+))?/g)) {
      const top = name.split(".", 1)[0] ?? "";
      if (from) bind(alias ?? name, `${from}.${name}`);
      else bind(alias ?? top, alias ? name : top);
    }
  }
  for (const [, name = ""] of `${prelude}\n${tree.source.text}`.matchAll(/^[ \t]*(?:class|def) (\w+)/gm))
    bind(name, "");
  // A page's snippet leaves its imports out.
  for (const name of ["sgl", "sglang"]) if (!meanings.has(name)) bind(name, "sglang");
  const found = new Map<string, Constructor>();
  for (const [name, [meaning, other]] of meanings) {
    for (const [home, classes] of meaning && other === undefined ? homes : []) {
      for (const each of classes) {
        const path = `${home}.${each}`;
        if (`${path}.`.startsWith(`${meaning}.`)) found.set(name + path.slice(meaning?.length), each);
      }
    }
  }
  return found;
}
