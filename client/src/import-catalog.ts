import { execFile } from "node:child_process";
import * as vscode from "vscode";

interface Way extends vscode.QuickPickItem {
  readonly option: "--python" | "--exec";
  readonly example: string;
}

const title = "Import an SGLang catalog";

const ways: readonly Way[] = [
  {
    label: "A Python interpreter",
    detail: "SGLang is installed on this machine.",
    option: "--python",
    example: "/opt/venv/bin/python3",
  },
  {
    label: "A command that starts Python",
    detail: "SGLang is in a container or on a cluster. The command must hand its standard input to Python.",
    option: "--exec",
    example: "docker run --rm -i lmsysorg/sglang:dev python3",
  },
];

interface Outcome {
  readonly failed: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** What runs is only what the user types here: it takes no argument, and reads no setting or file. */
export async function importCatalog(cli: string, log: vscode.LogOutputChannel): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    void vscode.window.showWarningMessage("Importing a catalog runs a program, so it needs a trusted workspace.");
    return;
  }
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    void vscode.window.showWarningMessage("Open the folder that the catalog is for, and import it again.");
    return;
  }
  const folder = folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick();
  const way = folder && (await vscode.window.showQuickPick(ways, { title, placeHolder: "Where is SGLang installed?" }));
  if (!way) return;
  const interpreter = await ask({ prompt: way.detail, placeHolder: way.example });
  const output =
    interpreter && (await ask({ prompt: `The file to write, in ${folder.name}.`, value: "sglang-catalog.json" }));
  if (!output) return;

  const words = [cli, "catalog", "import", `${way.option}=${interpreter}`, `--output=${output}`];
  const outcome = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: "Inspecting SGLang…", cancellable: true },
    (_, token) => run(words, folder.uri.fsPath, token),
  );
  if (outcome) void tell(outcome, log);
}

async function ask(options: vscode.InputBoxOptions): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ ...options, title, ignoreFocusOut: true }))?.trim();
}

/** Undefined if the user cancels. The command line then ends the interpreter that it started. */
function run(words: string[], cwd: string, token: vscode.CancellationToken): Promise<Outcome | undefined> {
  return new Promise((resolve) => {
    const env = { ...process.env, ELECTRON_RUN_AS_NODE: "1" };
    const child = execFile(process.execPath, words, { cwd, env }, (error, stdout, stderr) => {
      const outcome = { failed: error !== null, stdout, stderr: stderr || (error?.message ?? "") };
      resolve(token.isCancellationRequested && error ? undefined : outcome);
    });
    token.onCancellationRequested(() => child.kill());
  });
}

async function tell({ failed, stdout, stderr }: Outcome, log: vscode.LogOutputChannel): Promise<void> {
  log[failed ? "error" : "info"](`catalog import\n${stderr}${stdout}`);
  if (failed) {
    const reason = (stderr.trim().split("\n").at(-1) ?? "").replace(/^launchlint: /, "");
    if (await vscode.window.showErrorMessage(withoutLinks(reason), "Show Log")) log.show(true);
    return;
  }
  const [summary = ""] = stdout.split("\n");
  const mapping = /^catalogs:\n.*/ms.exec(stdout)?.[0];
  const advice = mapping ? " To use it, add it to .launchlint.yaml." : "";
  const actions = [...(mapping ? ["Copy the Lines"] : []), "Show Log"];
  const chosen = await vscode.window.showInformationMessage(withoutLinks(summary) + advice, ...actions);
  if (chosen === "Show Log") log.show(true);
  else if (chosen && mapping) await vscode.env.clipboard.writeText(mapping);
}

/** A notification would turn `[text](command:…)` in a program's output into a link. */
function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}
