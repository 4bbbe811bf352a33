import {
  type Encoder,
  type Fragment,
  fragmentsAt,
  type MappedText,
  mappedText,
  originOf,
  type Source,
  verbatim,
} from "../../text/source";
import { substitute, unknownAt, valueAt } from "../../text/substitute";

export interface Interpolation {
  /** How a dollar sign is written. */
  readonly dollar: "$$" | "\\$";
  readonly lookUp?: (name: string) => MappedText | undefined;
  readonly doubt: "word" | "words";
}

const reference = String.raw`\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)(:?[-+?])?((?:[^{}]|\{[^{}]*\})*)\}`;

const syntaxes: Readonly<Record<Interpolation["dollar"], { pattern: RegExp; encode: Encoder }>> = {
  $$: { pattern: new RegExp(String.raw`\$\$|${reference}`, "g"), encode: (text) => text.replaceAll("$", "$$$$") },
  "\\$": { pattern: new RegExp(String.raw`\\\$|${reference}`, "g"), encode: (text) => text.replaceAll("$", "\\$$") },
};

/** Fills in `$V`, `${V}` and `${V:-x}` as Compose and Dockerfiles do, before any shell sees the text. */
export function interpolate(text: Source, how: Interpolation): MappedText {
  const { pattern, encode } = syntaxes[how.dollar];
  return substitute(
    text,
    pattern,
    ([written, bare, braced, operator, operand = ""], at): Fragment[] => {
      if (written === how.dollar) return [{ text: "$", origin: at, encode }];
      const value = how.lookUp?.(bare ?? braced ?? "");
      const isPlain = operator ? !operator.endsWith("+") : operand === "";
      if (value?.text && isPlain)
        return valueAt(value, at)?.map((part) => ({ origin: at, ...part })) ?? [unknownAt(at, how.doubt)];
      // An empty default says nothing of what a caller puts there.
      if (!operator?.endsWith("-") || operand === "") return [unknownAt(at, how.doubt)];
      const inside = originOf(text, at.end - 1 - operand.length, at.end - 1);
      const fallback = interpolate(mappedText(fragmentsAt(inside, verbatim)), how);
      return fallback.fragments.map((fragment) => ({ ...fragment, usedAt: at, doubt: fragment.doubt ?? "assumed" }));
    },
    encode,
  );
}
