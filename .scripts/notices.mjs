// The licences of the packages whose code ends up in the bundles.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const opening = `LaunchLint's catalogs hold facts about SGLang and its router: the names, types, defaults and choices of
flags and environment variables, and the releases that have them. They were read from the source of SGLang
(https://github.com/sgl-project/sglang), which is the work of the SGLang Team, under the Apache License 2.0.
LaunchLint includes none of SGLang's code or help text, and is not affiliated with that project.

The files in dist/ include code from the packages below.`;

/** Its compiled validators are bundled, although none of its own modules is. */
const generators = ["node_modules/ajv"];

export function noticesOf(metafile, root) {
  const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) =>
    Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0),
  );
  const folders = bundled.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const notices = [...new Set([...folders, ...generators])].map((folder) => noticeOf(join(root, folder)));
  return `${[opening, ...[...new Set(notices)].sort()].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  if (!file) throw new Error(`${name} is bundled, but has no licence file to pass on.`);
  return `${name} ${version} (${license})\n\n${readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n").trim()}`;
}
