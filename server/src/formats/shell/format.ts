import snippets from "../../../../syntaxes/snippets/shell.json";
import { type Format, hashComments } from "../format";
import { releaseOfScript } from "../yaml/inferencex/linked-release";
import { readShell } from "./index";
import { sourcesLaunch } from "./sourced-launch";

export const shell: Format<"shell"> = {
  id: "shell",
  title: "shell",
  read: readShell,
  files: /\.(?:sh|bash|zsh|sbatch|slurm|sub)$/i,
  editorIds: ["shellscript", "sh", "bash"],
  editorExtensions: ["sh", "bash", "sbatch", "slurm", "sub", "env"],
  shebang: /^#![^\n]*\b(?:ba|z|da|k)?sh\b/,
  fenceTags: /^(?:(?:ba|z|k)?sh(?:-session)?|shell(?:-?session|script)?|console|terminal|slurm|sbatch)$/,
  guessOrder: 3,
  mayLaunch: sourcesLaunch,
  releaseOf: releaseOfScript,
  isScript: true,
  loadsFiles: true,
  comments: hashComments,
  // A script holds keys only in a heredoc.
  completion: { forms: ["word", "key"], keysNeed: "<<", snippets },
};
