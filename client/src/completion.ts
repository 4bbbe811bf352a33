import * as vscode from "vscode";

type Items = vscode.CompletionItem[] | vscode.CompletionList | null | undefined;

/** VS Code has the snippets from the manifest already, and can open the list of choices right after their flag. */
export function forThisEditor(answer: Items): vscode.CompletionItem[] | undefined {
  const all = Array.isArray(answer) ? answer : answer?.items;
  const items = all?.filter(({ kind }) => kind !== vscode.CompletionItemKind.Snippet);
  for (const item of items ?? []) {
    if (item.kind === vscode.CompletionItemKind.Enum)
      item.command = { title: "Show choices", command: "editor.action.triggerSuggest" };
  }
  return items;
}
