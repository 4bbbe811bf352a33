import type { Flag } from "../catalog/flag-set";
import type { ParserTraits, Value } from "../catalog/format";

/** A word as a flag's `type` converts it, or what the type expected instead. */
export type Conversion = { readonly value: Value } | { readonly expected: string };

/** Python reads digits of any script, and skips white space of any kind around a number. */
function asciiNumber(text: string): string {
  if (/^[!-~]*$/.test(text)) return text;
  const stripped = text.replace(/^\p{White_Space}+/u, "").replace(/(?<!\p{White_Space})\p{White_Space}+$/u, "");
  return stripped.replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    const code = digit.codePointAt(0) ?? 0;
    let zero = code;
    while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
    return String((code - zero) % 10);
  });
}

export function pythonInt(text: string): number | undefined {
  if (/^\d+$/.test(text)) return Number(text);
  const ascii = asciiNumber(text);
  return /^[+-]?\d+(?:_\d+)*$/.test(ascii) ? Number(ascii.replaceAll("_", "")) || 0 : undefined;
}

const digits = String.raw`\d+(?:_\d+)*`;
const floatPattern = new RegExp(`^[+-]?(?:${digits}(?:\\.(?:${digits})?)?|\\.${digits})(?:e[+-]?${digits})?$`, "i");

export function pythonFloat(text: string): number | undefined {
  const ascii = asciiNumber(text);
  if (floatPattern.test(ascii)) return Number(ascii.replaceAll("_", ""));
  if (/^[+-]?nan$/i.test(ascii)) return Number.NaN;
  if (/^[+-]?inf(?:inity)?$/i.test(ascii)) return ascii.startsWith("-") ? -Infinity : Infinity;
  return undefined;
}

function humanInt(text: string): number | undefined {
  const [, whole, fraction = "", suffix] = /^(\d+)(?:\.(\d+))?([kMGT]|[KMGT]i)$/.exec(asciiNumber(text)) ?? [];
  if (!suffix) return pythonInt(text);
  const power = "KMGT".indexOf(suffix.charAt(0).toUpperCase()) + 1;
  if (suffix.endsWith("i")) return fraction ? undefined : Number(whole) * 1024 ** power;
  return Number(whole + fraction.padEnd(3 * power, "0").slice(0, 3 * power));
}

const specialMark = "\u0000";

/** As `json.loads`, which also takes NaN and Infinity. Undefined for text that is not JSON. */
export function pythonJson(text: string): Value | undefined {
  const marked = text.replace(/"(?:[^"\\]|\\.)*"|-?Infinity|NaN/gs, (token) =>
    token.startsWith('"') ? token : JSON.stringify(specialMark + token),
  );
  try {
    if (marked === text) return JSON.parse(text);
    return JSON.parse(marked, (key, value) => {
      if (key.startsWith(specialMark)) throw new SyntaxError("A key must be a string.");
      return typeof value === "string" && value.startsWith(specialMark) ? Number(value.slice(1)) : value;
    });
  } catch {
    return undefined;
  }
}

function isObject(value: Value | undefined): value is { readonly [key: string]: Value } {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function cudaGraphConfig(text: string, allowed: ParserTraits["cudaGraphKeys"] = {}): Conversion {
  const value = pythonJson(text);
  if (!isObject(value)) return { expected: "a JSON object" };
  for (const [phase, settings] of Object.entries(value)) {
    const keys = Object.hasOwn(allowed, phase) ? allowed[phase] : undefined;
    if (!keys) return { expected: `a JSON object with the keys ${Object.keys(allowed).join(" or ")}` };
    if (!isObject(settings) || Object.keys(settings).some((key) => !keys.includes(key))) {
      return { expected: `"${phase}" to be an object with keys among ${keys.join(", ")}` };
    }
  }
  return { value };
}

function loraPath(text: string): Conversion {
  const path = text.trim();
  if (!path.startsWith("{") || !path.endsWith("}")) return { value: path };
  const value = pythonJson(path);
  const complete = isObject(value) && "lora_name" in value && "lora_path" in value;
  return complete ? { value } : { expected: "a path, or a JSON object with lora_name and lora_path" };
}

export function convert(text: string, flag: Flag, traits: ParserTraits): Conversion {
  const or = (value: Value | undefined, expected: string): Conversion =>
    value === undefined ? { expected } : { value };
  if (flag.action === "lora_paths") return loraPath(text);
  switch (flag.type) {
    case "int":
      return or(pythonInt(text), "an integer");
    case "float":
      return or(pythonFloat(text), "a number");
    case "human_int":
      return or(humanInt(text), "an integer, with an optional suffix such as k, M, Ki or Mi");
    case "json":
    case "json_list":
      return or(pythonJson(text), "JSON");
    case "cuda_graph_config":
      return cudaGraphConfig(text, traits.cudaGraphKeys);
    case "nullable_str":
      return { value: text === "" || text === "None" ? null : text };
    default:
      return { value: text };
  }
}
