import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import manifest from "../../package.json";
import { shipped } from "../../server/src/catalog/catalog";
import { open } from "../support/project";

/** The text that an editor inserts if every placeholder is left as it is. */
function expanded(snippet: string) {
  const defaults = new Map<string, string>();
  return snippet.replace(
    /\\(.)|\$\{(\d+)(?::([^}]*)|\|([^,|]*)[^}]*)\}|\$(\d+)/g,
    (_, escaped, stop, text, choice, mirror) => {
      if (stop) defaults.set(stop, text ?? choice);
      return escaped ?? defaults.get(stop ?? mirror);
    },
  );
}

const servers = {
  "sglang-server": ["aggregated"],
  "sglang-dp-attention": ["aggregated"],
  "sglang-speculation": ["aggregated"],
  "sglang-prefill-decode": ["prefill", "decode"],
};
const files = { shellscript: "serve.sh", yaml: "recipe.yaml" };

function offeredIn(file: string, text: string) {
  const { service, analysis } = open(text, { file });
  return service.completionAt([analysis], analysis.document.path, text.length).suggestions;
}

test.each(manifest.contributes.snippets)("each snippet for $language is a clean launch", ({ language, path }) => {
  const snippets = Object.values(JSON.parse(readFileSync(new URL(`../../${path}`, import.meta.url), "utf8")));
  const file = files[language];
  expect(snippets.map(({ prefix }) => prefix)).toEqual(Object.keys(servers));
  for (const { prefix, body } of snippets) {
    const { findings, launches } = open(`${expanded(body.join("\n"))}\n`, { file });
    expect(findings.map(({ message }) => `${prefix}: ${message}`)).toEqual([]);
    expect(launches.flatMap(({ role }) => role ?? [])).toEqual(servers[prefix]);
    // A new release in the catalog must move the snippets' pin too.
    for (const { release } of launches) expect(release).toMatchObject({ version: shipped.server.newest, exact: true });
  }
  expect(offeredIn(file, "").map(({ text }) => text)).toEqual(snippets.map(({ body }) => body.join("\n")));
});

test("a server offers a snippet where its name starts a line", () => {
  expect(offeredIn("serve.sh", "#!/bin/bash\nsglang-d").map(({ label }) => label)).toEqual(["sglang-dp-attention"]);
  expect(offeredIn("serve.sh", "#!/bin/bash\necho sgl")).toEqual([]);
});
