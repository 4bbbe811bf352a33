function among(text: string, on: readonly string[], off: readonly string[]): boolean | undefined {
  const word = text.toLowerCase();
  if (on.includes(word)) return true;
  return off.includes(word) ? false : undefined;
}

/** As a switch that `environ.py` declares is read. For other text SGLang warns and keeps the default. */
export function declaredSwitch(text: string): boolean | undefined {
  return among(text, ["1", "true", "yes", "y"], ["0", "false", "no", "n"]);
}

/** As a switch without a declaration is read. For other text SGLang warns and takes it as off. */
export function directSwitch(text: string): boolean | undefined {
  return among(text, ["1", "true"], ["0", "false"]);
}

/** What the writer evidently meant. */
export function intendedSwitch(text: string): boolean | undefined {
  const bare = text.replace(/["'\s]/g, "");
  return declaredSwitch(bare) ?? among(bare, ["on", "enable", "enabled", "t"], ["off", "disable", "disabled", "f"]);
}
