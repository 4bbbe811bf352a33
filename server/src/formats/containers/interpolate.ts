import { type Encoder, excerpt, type Fragment, type MappedText, type Source } from "../../text/source";
import { substitute, unknownAt, valueAt } from "../../text/substitute";

/** Null for a variable that is set to something unknown, and undefined for one that is not set. */
export type LookUp = (name: string) => MappedText | null | undefined;

interface Interpolation {
  readonly lookUp?: LookUp;
  readonly doubt: "word" | "words";
}

/** Text whose braces pair up, as those of a default that is JSON or holds further references. */
function balanced(depth: number): string {
  return depth === 0 ? "[^{}]*" : String.raw`[^{}]*(?:\{${balanced(depth - 1)}\}[^{}]*)*`;
}

const pattern = new RegExp(
  String.raw`\$\$|\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)(?!\w)(:?[-+?])?(${balanced(8)})\}|\$\{[A-Za-z_][^]*`,
  "g",
);

const encode: Encoder = (text) => text.replaceAll("$", "$$$$");

/** Fills in `$V`, `${V}` and `${V:-x}` as Compose does, before any shell sees the text. */
export function interpolate(text: Source, how: Interpolation): MappedText {
  return substitute(
    text,
    pattern,
    ([written, bare, braced, operator = "", operand = ""], at): Fragment[] => {
      if (written === "$$") return [{ text: "$", origin: at, encode }];
      const name = bare ?? braced;
      const value = name === undefined ? null : how.lookUp?.(name);
      const unknown = [unknownAt(at, how.doubt)];
      if (value === null || (operator === "" && operand !== "")) return unknown;
      const isSet = value !== undefined && (value.text !== "" || !operator.startsWith(":"));
      // An empty value or default says nothing of what a caller puts there.
      if (!operator.endsWith(isSet ? "+" : "-")) {
        return (value?.text && valueAt(value, at)?.map((part) => ({ origin: at, ...part }))) || unknown;
      }
      if (operand === "") return unknown;
      const fallback = interpolate(excerpt(text, at.end - 1 - operand.length, at.end - 1), how);
      return fallback.fragments.map((fragment) => ({ ...fragment, usedAt: at, doubt: fragment.doubt ?? "assumed" }));
    },
    encode,
  );
}
