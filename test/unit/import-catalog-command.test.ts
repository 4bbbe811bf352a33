import { beforeEach, describe, expect, test, vi } from "vitest";
import { importCatalog } from "../../client/src/import-catalog";
import { cliPath, folderWith } from "../support/cli";
import { hasPython, withStandIn } from "../support/stand-in";

const vscode = vi.hoisted(() => ({
  ProgressLocation: {},
  env: { clipboard: { writeText: vi.fn() } },
  workspace: { isTrusted: true, workspaceFolders: [] },
  window: {
    showQuickPick: vi.fn(),
    showInputBox: vi.fn(),
    showWarningMessage: vi.fn(),
    showErrorMessage: vi.fn(),
    showInformationMessage: vi.fn(),
    withProgress: vi.fn(),
  },
}));
vi.mock("vscode", () => vscode);

const { window, workspace } = vscode;
const log = { info() {}, error() {} };
let folder: ReturnType<typeof folderWith>;

beforeEach(() => {
  vi.resetAllMocks();
  folder = folderWith();
  Object.assign(workspace, { isTrusted: true, workspaceFolders: [{ name: "w", uri: { fsPath: folder.path() } }] });
  window.showQuickPick.mockImplementation((ways) => ways[0]);
  window.withProgress.mockImplementation((_, task) => task({}, { onCancellationRequested() {} }));
});

const typing = (interpreter) => window.showInputBox.mockImplementation(({ value }) => value ?? interpreter);

test("asks and runs nothing in an untrusted workspace", async () => {
  workspace.isTrusted = false;
  await importCatalog(cliPath, log);
  expect(window.showWarningMessage).toHaveBeenCalledWith(expect.stringContaining("trusted workspace"));
  expect(window.showQuickPick).not.toHaveBeenCalled();
  expect(window.withProgress).not.toHaveBeenCalled();
});

test("runs nothing when the user gives no interpreter", async () => {
  typing(undefined);
  await importCatalog(cliPath, log);
  expect(window.withProgress).not.toHaveBeenCalled();
});

test("shows why an import failed", async () => {
  typing("./no-python");
  await importCatalog(cliPath, log);
  expect(window.showErrorMessage).toHaveBeenCalledWith(expect.stringMatching(/^Cannot run .\/no-python/), "Show Log");
}, 30_000);

describe.skipIf(!hasPython)("with the stand-in installed", () => {
  test("writes the catalog, and offers the lines that map it", async () => {
    const { PYTHONPATH, PYTHONDONTWRITEBYTECODE } = withStandIn();
    vi.stubEnv("PYTHONPATH", PYTHONPATH).stubEnv("PYTHONDONTWRITEBYTECODE", PYTHONDONTWRITEBYTECODE);
    typing("python3");
    window.showInformationMessage.mockResolvedValue("Copy the Lines");
    await importCatalog(cliPath, log);
    expect(folder.read("sglang-catalog.json")).toContain("--warp-factor");
    await vi.waitFor(() => expect(vscode.env.clipboard.writeText.mock.lastCall[0]).toMatch(/^catalogs:\n {2}- path: /));
  }, 30_000);
});
