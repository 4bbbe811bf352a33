import { readFileSync } from "node:fs";

export function dataText(name: string) {
  return readFileSync(new URL(`../data/${name}`, import.meta.url), "utf8");
}

export function dataLines(name: string) {
  return dataText(name)
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}
