const classes: Readonly<Record<string, string>> = {
  digit: "0-9",
  alpha: "A-Za-z",
  alnum: "A-Za-z0-9",
  upper: "A-Z",
  lower: "a-z",
  space: "\\s",
  blank: " \\t",
};

type Step = "*" | { readonly test: (character: string) => boolean; readonly sample: string };

/** A shell pattern. It is matched step by step, since a regular expression can take for ever on one with many stars. */
export class Pattern {
  private readonly steps: Step[] = [];
  /** The one text that it matches, if it has no wildcard. */
  readonly literal: string | undefined;

  /** A backslash takes away the meaning of the next character. */
  constructor(readonly text: string) {
    if (!/[\\*?[]/.test(text)) {
      this.literal = text;
      return;
    }
    let isLiteral = true;
    for (const [token] of text.matchAll(/\\.|\[[!^]?\]?(?:\[:\w+:\]|[^\]]){0,200}?\]|./gs)) {
      const isWildcard = token === "*" || token === "?" || (token.length > 2 && token.startsWith("["));
      isLiteral &&= !isWildcard;
      if (token === "*") this.steps.push("*");
      else if (isWildcard) this.steps.push(wildcard(token));
      else {
        const sample = token.length === 2 && token.startsWith("\\") ? token.slice(1) : token;
        for (const unit of sample.split("")) this.steps.push({ test: (other) => other === unit, sample: unit });
      }
    }
    this.literal = isLiteral ? this.sample("") : undefined;
  }

  static escape(text: string): string {
    return text.replace(/[\\*?[\]]/g, "\\$&");
  }

  /** A text that it matches, with `filler` for each star. */
  sample(filler: string): string {
    return this.literal ?? this.steps.map((step) => (step === "*" ? filler : step.sample)).join("");
  }

  matches(text: string): boolean {
    if (this.literal !== undefined) return text === this.literal;
    let [index, star, resume] = [0, -1, 0];
    for (let at = 0; at < text.length; ) {
      const step = this.steps[index];
      if (step === "*") [star, resume] = [index++, at];
      else if (step?.test(text.charAt(at))) [index, at] = [index + 1, at + 1];
      else if (star < 0) return false;
      else [index, at] = [star + 1, ++resume];
    }
    return this.steps.slice(index).every((step) => step === "*");
  }
}

function wildcard(token: string): Step {
  if (token === "?") return { test: () => true, sample: "x" };
  const body = token
    .slice(1, -1)
    .replace(/^!/, "^")
    .replace(/\[:(\w+):\]|(?<!\\)\]/g, (_, name?: string) => (name ? (classes[name] ?? "") : "\\]"));
  try {
    const set = new RegExp(`[${body}]`);
    const test = (character: string): boolean => set.test(character);
    return { test, sample: [...body, "x", "0", "-"].find(test) ?? "" };
  } catch {
    return { test: () => false, sample: "" };
  }
}

/** `${V#p}`, `${V##p}`, `${V%p}` and `${V%%p}`. */
export function withoutAffix(text: string, pattern: Pattern, operator: string): string {
  for (let step = 0; step <= text.length; step++) {
    const length = operator.length === 2 ? text.length - step : step;
    const cut = operator.startsWith("#") ? length : text.length - length;
    const [head, tail] = [text.slice(0, cut), text.slice(cut)];
    if (pattern.matches(operator.startsWith("#") ? head : tail)) return operator.startsWith("#") ? tail : head;
  }
  return text;
}

/** `${V/p/r}`, `${V//p/r}`, `${V/#p/r}` and `${V/%p/r}`. Undefined where a long text would make it slow. */
export function withReplacement(text: string, pattern: Pattern, by: string, operator: string): string | undefined {
  const { literal } = pattern;
  if (operator === "/#" || operator === "/%") {
    const rest = withoutAffix(text, pattern, operator === "/#" ? "##" : "%%");
    if (rest === text && !pattern.matches("")) return text;
    return operator === "/#" ? by + rest : rest + by;
  }
  if (literal === "") return text;
  if (literal) return operator === "//" ? text.replaceAll(literal, () => by) : text.replace(literal, () => by);
  if (text.length > 200) return undefined;
  let result = "";
  for (let start = 0; start < text.length; ) {
    let end = text.length;
    while (end > start && !pattern.matches(text.slice(start, end))) end--;
    result += end > start ? by : text.charAt(start);
    if (end > start && operator === "/") return result + text.slice(end);
    start = Math.max(end, start + 1);
  }
  return result;
}
