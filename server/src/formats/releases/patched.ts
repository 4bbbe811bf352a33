/** SGLang's name or its folder in the official images, but not its kernels, router or images. */
const sglang = /(?<!lmsysorg\/)sglang(?![-_](?:kernel|router)\b)|sgl-workspace\/?(?![\w/-])/i;
/** Its source, which a variable may name. */
const source = /\/sglang\/|sglang\/(?:python|srt)\b|\bsrt\/|\$\{?\w*(?:SGL|SRT)\w*|^(?=.*\$)(?=.*\.py\b)/i;

const git = /\bgit\s+(?:-[cC]\s+\S+\s+){0,20}(?:apply|am|checkout|switch|pull|merge|rebase|reset|cherry-pick|revert)\b/;
const patch = /(?:^|\s)patch\s+[-<\w$"'/]/;
// These three start from the first place that names the program, so that a long command is searched only once.
const pipInstall = /^(?=(.*?\bpip3?\b))\1.*\sinstall\s(.*)/;
const edit = /^(?=(.*?\b(?:sed|perl)(?=\s)))\1.*\s(?:-[a-zA-Z]*i|--in-place)/;
const copy = /^(?=(.*?(?:^|\s)(?:cp|mv|rsync|ln)\s))\1.*\s(\S+)$/;

/** Each command that counts here names one of these. */
const programs = /\b(?:git|patch|pip3?|sed|perl|cp|mv|rsync|ln|cd|pushd)\b/;

/** Whether shell text may patch SGLang or put another build in its place. The text is searched, not followed. */
export function changesSglang(text: string): boolean {
  // The official images start in SGLang's checkout.
  let isInCheckout = true;
  return text
    .replace(/\\\r?\n/g, " ")
    .replace(/(?:^|\s)#.*/g, "")
    .replace(/'[^'\n]*'|"[^"\n]*"/g, (quoted) => quoted.replace(/[;|&]/g, " "))
    .split(/[\n;|&]+/)
    .filter((command) => programs.test(command))
    .map((command) => command.replace(/\s+/g, " ").trimEnd())
    .some((command) => {
      if (/^\s*(?:echo|printf)\s/.test(command)) return false;
      const folder = /(?:^|[\s(])(?:cd|pushd)\s+(\S+)/.exec(command)?.[1];
      if (folder) isInCheckout = mayBeCheckout(folder) || (isInCheckout && /^(?:python|\.\.)\/?$/.test(folder));
      return changes(command, isInCheckout);
    });
}

function mayBeCheckout(folder: string): boolean {
  return sglang.test(folder) || folder.includes("$");
}

function changes(command: string, isInCheckout: boolean): boolean {
  if (git.test(command) || patch.test(command)) {
    const folder = /\s(?:-C|-d|--directory)[\s=]+(\S+)/.exec(command)?.[1];
    return folder ? mayBeCheckout(folder) : isInCheckout || sglang.test(command);
  }
  const installed = pipInstall.exec(command)?.[2];
  if (installed !== undefined) {
    const words = installed.replace(/["']/g, "").split(/\s+/);
    const replaces = words.some((word) => /^(?:-U|--upgrade|--force-reinstall|--pre)$/.test(word));
    return words.some((word) => {
      if (/^(?:\.|(?:\.\/)?python)\/?(?:\[.*)?$/.test(word)) return isInCheckout;
      if (!sglang.test(word)) return false;
      return (
        word.includes("/") ||
        word.endsWith(".whl") ||
        /[<>~]|^(?=(.*?==))\1.*\$/.test(word) ||
        (replaces && !word.includes("=="))
      );
    });
  }
  return source.test(edit.test(command) ? command : (copy.exec(command)?.[2] ?? ""));
}
