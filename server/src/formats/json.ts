import type { Format } from "./format";
import { launchMarks } from "./nested";
import { readJson } from "./yaml/index";
import { recordMarks } from "./yaml/team/guessed";
import { sglangOnlyName } from "./yaml/team/keys";

/** SGLang's name together with a flag that other engines have too. */
const namedWithFlags =
  /^(?=[\s\S]*sglang)[\s\S]*(?:[td]p[-_]?size|parallel[-_]?size|model[-_]path|"(?:--)?[td]p"|--[td]p\b)/;

export const json: Format<"json"> = {
  id: "json",
  title: "JSON",
  read: readJson,
  files: /\.json$/i,
  editorIds: ["json"],
  marks: new RegExp(
    [launchMarks, /sglang\/launch_server|\/sglang"/, sglangOnlyName, namedWithFlags]
      .map(({ source }) => source)
      .join("|"),
    "i",
  ),
  // Most JSON that names SGLang is data that a program wrote.
  dataMarks: recordMarks,
  fenceTags: /^json$/,
  completion: { forms: ["string", "word"] },
};

export const jsonWithComments: Format<"jsonc"> = {
  ...json,
  id: "jsonc",
  title: "JSON with comments",
  files: /\.jsonc$|\.code-workspace$|(?:^|\/)(?:\.vscode\/[^/]*|launch)\.json$/i,
  editorIds: ["jsonc"],
  fenceTags: /^jsonc$/,
  comments: { write: (text) => `// ${text}` },
};
