import type { CodeAction, Command, ServerCapabilities, WorkspaceEdit } from "vscode-languageserver";
import type { Session } from "./session";

const applyEdit = "launchlint.applyEdit";

function takesLiterals({ capabilities }: Session): boolean {
  const able = capabilities.textDocument?.codeAction;
  return Boolean(able?.codeActionLiteralSupport ?? able?.resolveSupport);
}

/** A client without code action literals gets commands. They keep their edit, for one that reads it all the same. */
export function actionsOrCommands(session: Session, actions: CodeAction[]): (CodeAction | Command)[] {
  if (takesLiterals(session)) return actions;
  return actions.map((action) => (action.edit ? { ...action, command: applyEdit, arguments: [action.edit] } : action));
}

/** Carries those commands out. It comes after `codeActions`, whose options such a client does not take. */
export function actionCommands(session: Session): ServerCapabilities {
  if (takesLiterals(session)) return {};
  session.connection.onExecuteCommand(async ({ command, arguments: [edit] = [] }) => {
    if (command !== applyEdit || !session.capabilities.workspace?.applyEdit) return null;
    return await session.connection.workspace.applyEdit(edit as WorkspaceEdit);
  });
  return { codeActionProvider: true, executeCommandProvider: { commands: [applyEdit] } };
}
