import type * as vscode from "vscode";
import { concernsSglang, detect, type Signs } from "../../server/src/formats/detect";
import copied from "./formats.json";

// The list of formats would bring every reader into the extension's bundle. test/unit/formats.test.ts writes this copy.
const formats: Signs[] = JSON.parse(JSON.stringify(copied), (_, value) =>
  value.source === undefined ? value : new RegExp(value.source, value.flags),
);
const editorIds = formats.flatMap((format) => format.editorIds);
const extensions = formats.flatMap((format) => format.editorExtensions ?? []);

const cellScheme = "vscode-notebook-cell";

/** What the server is told about. It reads only those that concern SGLang, and the files that they name. */
export const documentSelector = [
  ...editorIds.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
  { scheme: "file", pattern: `**/*.{${extensions.join(",")}}` },
  { scheme: cellScheme },
];

export function isOurs(document: vscode.TextDocument): boolean {
  const { uri, languageId } = document;
  if (uri.scheme === cellScheme) return concernsSglang(document.getText()) || /\bsgl\./.test(document.getText());
  if (uri.scheme !== "file" && uri.scheme !== "untitled") return false;
  if (uri.path.endsWith("/.launchlint.yaml")) return true;
  // Inside SGLang's package, a file need not name it.
  if (/\/sglang\/srt\/.*\.py$/.test(uri.path)) return true;
  const format = detect(formats, uri.path, document.lineAt(0).text, languageId);
  return format !== undefined && concernsSglang(document.getText(), format);
}
