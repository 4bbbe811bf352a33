import { identifier, settledText } from "./builtins";
import type { State } from "./state";
import type { Command } from "./syntax";

/** Takes the arguments, each undefined unless it is the same in every run, and the same as they are written. */
type Form = (args: readonly (string | undefined)[], written: readonly string[]) => boolean;

const endingSignals = /^(?:(?:SIG)?(?:EXIT|HUP|INT|QUIT|PIPE|TERM)|[0-3]|15)$/i;
const plainOptions =
  /^(?:errexit|nounset|pipefail|xtrace|verbose|errtrace|functrace|allexport|noglob|monitor|history)$/;

const never: Form = () => false;
const without =
  (option: RegExp): Form =>
  (_, written) =>
    !written.some((text) => option.test(text));

/** Names that are spelt out, and no reference to another variable. */
const declares: Form = (args, written) =>
  written.every((text, at) => /^(?:"?[A-Za-z_]\w*(?:\+?=|"?$)|-[aAfFgilprux]+$|--$)/.test(args[at] ?? text));

/** `valued` has the options that take a value. Without a name, the input goes to a variable of the shell's choice. */
function reads(plain: string, valued: string): Form {
  const [option, takesValue] = [
    new RegExp(`^-[${plain}]*(?:[${valued}].*)?$`, "s"),
    new RegExp(`^-[${plain}]*[${valued}]$`),
  ];
  return (_, written) => {
    const own = written.filter((_, at) => !takesValue.test(written[at - 1] ?? ""));
    return own.every((text) => option.test(text) || identifier.test(text.replaceAll('"', "")));
  };
}

const sets: Form = (args) => {
  const end = args.findIndex(
    (text, at) => text === "--" || !(/^[-+]/.test(text ?? "") || /o$/.test(args[at - 1] ?? "")),
  );
  if (end >= 0 && args[end] === undefined) return false;
  return args
    .slice(0, end < 0 ? undefined : end)
    .every((text = "") => /^[-+][aefhmuvxEHT]*o?$/.test(text) || plainOptions.test(text));
};

/** A handler that runs as the script ends, or one for errors that only prints. */
const traps: Form = (args, written) => {
  const [action = "", ...signals] = written[0] === "--" ? written.slice(1) : written;
  const onlyPrints = /^(?:-$|["']{2}$|["'](?:echo|printf) [^;|\n]*$)/.test(action) && !action.includes("&&");
  return signals.every((signal) => endingSignals.test(signal) || (signal === "ERR" && onlyPrints)) && args.length !== 1;
};

/**
 * Each builtin that may change the shell, with the forms in which that is followed. Any other form, and any command
 * whose name is not known, is not.
 */
const forms = new Map<string, Form>([
  ...["declare", "typeset", "local", "readonly"].map((name) => [name, declares] as const),
  ...["alias", "builtin", "enable", "fc", "logout", "suspend"].map((name) => [name, never] as const),
  ...["mapfile", "readarray"].map((name) => [name, reads("t", "dnsu")] as const),
  [
    "export",
    (args, written) => declares(written[0] === "-n" ? args.slice(1) : args, written.slice(Number(written[0] === "-n"))),
  ],
  ["read", reads("aers", "dinNptu")],
  ["getopts", (_, [, name = ""]) => identifier.test(name)],
  ["unset", (args, written) => written.every((text, at) => /^(?:-v$|[A-Za-z_]\w*(?:\[|$))/.test(args[at] ?? text))],
  [
    "printf",
    ([first, name], [text = ""]) =>
      first === "-v" ? text === first && identifier.test(name ?? "") : !first?.startsWith("-v"),
  ],
  ["let", without(/^["']?(?:\+\+|--)?\w*\$/)],
  ["set", sets],
  ["shopt", (_, written) => written.every((text) => /^(?:-[pqsu]+|(?:dot|ext)glob|globstar)$/.test(text))],
  ["trap", traps],
  [
    "command",
    ([first]) => /^-[vV]$/.test(first ?? "") || (first !== undefined && !/^-/.test(first) && !isOwn.test(first)),
  ],
  ["kill", without(/^"?(?:-?\$\$|\$BASHPID|0)"?$/)],
  ["hash", without(/^-\w*p/)],
  ["wait", without(/^-\w*p/)],
  ["compgen", without(/^-\w*[FV]/)],
]);
const isOwn: RegExp = new RegExp(
  `^(?:${[...forms.keys(), "\\.|source|eval|exec|exit|return|shift|cd|pushd|popd"].join("|")})$`,
);
/** Only these need the values of their arguments. */
const expands = /^(?:declare|typeset|local|readonly|export|unset|printf|set|command)$/;

/** No program has such a name, so it is a function from elsewhere, which ends the script. */
const givesUp = /^_*(?:\w+_)?(?:die|fail|fatal|abort|bail|panic|usage|error|err|exit)(?:_\w+)?$/;

/** Whether all that a command does to the shell is followed. It is no function of the script's. */
export function isUnderstood(state: State, name: string, { args }: Command): boolean {
  const form = forms.get(name);
  if (!form) return name === "exit" || !givesUp.test(name);
  const written = args.map(({ text }) => text);
  if (name === "set" && /^(?:--|"?[^-+$`"])/.test(written[0] ?? "--")) return true;
  const needed = expands.test(name) ? args.slice(0, name === "printf" || name === "command" ? 2 : undefined) : [];
  return form(
    args.map((_, at) => settledText(state, needed[at])),
    written,
  );
}

/** Whether a name is that of a builtin which may change the shell. */
export function changesShell(name: string): boolean {
  return isOwn.test(name);
}
