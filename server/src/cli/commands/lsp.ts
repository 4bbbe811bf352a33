import { type Command, Option } from "commander";

export function addLsp(program: Command): void {
  program
    .command("lsp")
    .summary("run the language server, for any editor")
    .description("Run the language server, which speaks the Language Server Protocol.")
    .option("--stdio", "talk over standard input and output, which is also the default")
    // Some clients add this by themselves. The protocol library reads it.
    .addOption(new Option("--clientProcessId <id>").hideHelp())
    .action(async () => {
      await import("../../lsp/main");
    });
}
