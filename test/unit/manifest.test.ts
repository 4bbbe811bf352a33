import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import manifest from "../../package.json";
import schema from "../../schemas/launchlint.schema.json";
import { defaultUserConfig } from "../../server/src/project/user-config";

const settings = Object.entries(manifest.contributes.configuration.properties);

test("the manifest's settings are the server's, with the same defaults", () => {
  const declared = settings.map(([name, setting]) => [name.replace(/^launchlint\./, ""), setting.default]);
  expect(Object.fromEntries(declared)).toEqual(defaultUserConfig);
});

test.each(settings)("%s takes the values that the server does, for each folder", (name, setting) => {
  const key = name.replace(/^launchlint\./, "");
  const { description: _, type, ...limits } = schema.definitions[key] ?? schema.properties[key];
  expect(setting).toMatchObject({ ...limits, type: [type ?? "string"].flat()[0], scope: "resource" });
});

test("the extension's page has no relative link or picture, which the Extensions view would show broken", () => {
  expect(readFileSync(`${__dirname}/../../client/README.md`, "utf8")).not.toMatch(/\]\((?!https:)/);
});
