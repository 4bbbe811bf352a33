import type * as vscode from "vscode";
import { concernsSglang, editorLanguages, languageOf } from "../../server/src/formats/detect";

/** What the server is told about. It reads only those that concern SGLang, and the files that they name. */
export const documentSelector = [
  ...editorLanguages.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
  { scheme: "file", pattern: "**/*.{sh,bash,sbatch,slurm,sub,env,yaml,yml,mdx}" },
];

export function isOurs(document: vscode.TextDocument): boolean {
  const { uri, languageId } = document;
  if (uri.scheme !== "file" && uri.scheme !== "untitled") return false;
  if (uri.path.endsWith("/.launchlint.yaml")) return true;
  const language = languageOf(uri.path, document.lineAt(0).text, languageId);
  return language !== undefined && concernsSglang(document.getText(), language);
}
