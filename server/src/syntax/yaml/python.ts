import type { YamlNode, YamlScalar } from "./tree";

type Resolved = Pick<YamlScalar, "type" | "text">;

const words = new Map<string, Resolved>();
for (const [type, text, spellings] of [
  ["bool", "True", "yes Yes YES true True TRUE on On ON"],
  ["bool", "False", "no No NO false False FALSE off Off OFF"],
  ["null", "None", " ~ null Null NULL"],
  ["float", "inf", ".inf .Inf .INF +.inf +.Inf +.INF"],
  ["float", "-inf", "-.inf -.Inf -.INF"],
  ["float", "nan", ".nan .NaN .NAN"],
] as const) {
  for (const spelling of spellings.split(" ")) words.set(spelling, { type, text });
}

const integer = /^[-+]?(?:0b[01_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*|0x[\da-fA-F_]+)$/;
const float = /^(?:(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*)$/;
const timestamp =
  /^\d{4}-(?:\d\d-\d\d|\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?)$/;

/** The type that PyYAML gives a plain scalar, and the value as Python prints it. */
export function resolvePlain(text: string): Resolved {
  const word = text.length <= 5 ? words.get(text) : undefined;
  if (word) return word;
  // Python itself refuses to read longer numbers.
  if (text.charCodeAt(0) > 57 || text.length > 4300) return { type: "str", text };
  if (/^[1-9]\d*$/.test(text)) return { type: "int", text };
  if (integer.test(text)) return { type: "int", text: integerText(text) };
  if (float.test(text)) return { type: "float", text: floatText(floatValue(text)) };
  if (timestamp.test(text)) return { type: "timestamp", text: text.replace(/[Tt]/, " ").replace(/ *Z$/, "+00:00") };
  return { type: "str", text };
}

function integerText(text: string): string {
  const digits = text.replace(/^[-+]|_/g, "");
  const parts = digits.replace(/^0(?=\d)/, "0o").replace(/^0[xb]$/, "0");
  const value = parts.split(":").reduce((sum, part) => sum * 60n + BigInt(part), 0n);
  return String(text.startsWith("-") ? -value : value);
}

function floatValue(text: string): number {
  const parts = text.replace(/^[-+]|_/g, "").split(":");
  return (text.startsWith("-") ? -1 : 1) * parts.reduce((sum, part) => sum * 60 + Number(part), 0);
}

export function floatText(value: number): string {
  if (!Number.isFinite(value)) return value > 0 ? "inf" : value < 0 ? "-inf" : "nan";
  if (Object.is(value, -0)) return "-0.0";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e16)) return value.toExponential().replace(/e([-+])(\d)$/, "e$10$2");
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** Python's `str` of the value. */
export function pythonStr(node: YamlNode): string {
  return node.kind === "scalar" ? node.text : pythonRepr(node);
}

export function pythonRepr(node: YamlNode): string {
  return printed(node, ({ type, text }) => (type === "str" ? stringRepr(text) : text));
}

/** As `json.dumps` with its default settings. */
export function jsonDumps(node: YamlNode): string {
  return printed(node, ({ type, text }, isKey) => {
    if (type === "str" || type === "timestamp") return jsonString(text);
    const json = jsonWords.get(text) ?? text;
    return isKey ? `"${json}"` : json;
  });
}

const jsonWords = new Map(
  Object.entries({ True: "true", False: "false", None: "null", inf: "Infinity", "-inf": "-Infinity", nan: "NaN" }),
);

function printed(node: YamlNode, print: (scalar: YamlScalar, isKey: boolean) => string): string {
  if (node.kind === "scalar") return print(node, false);
  if (node.kind === "list") return `[${node.items.map((item) => printed(item, print)).join(", ")}]`;
  return `{${node.entries.map(({ key, value }) => `${print(key, true)}: ${printed(value, print)}`).join(", ")}}`;
}

function hex(character: string, digits: number): string {
  return (character.codePointAt(0) ?? 0).toString(16).padStart(digits, "0");
}

function jsonString(text: string): string {
  return JSON.stringify(text).replace(/[^ -~]/g, (unit) => `\\u${hex(unit, 4)}`);
}

function stringRepr(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const body = text.replace(/[\\'"]|(?! )[\p{C}\p{Z}]/gu, (character) => {
    if (character === "'" || character === '"') return character === quote ? `\\${quote}` : character;
    if ("\\\n\r\t".includes(character)) return JSON.stringify(character).slice(1, -1);
    if (character.length > 1) return `\\U${hex(character, 8)}`;
    return character > "\xff" ? `\\u${hex(character, 4)}` : `\\x${hex(character, 2)}`;
  });
  return quote + body + quote;
}

/** Whether Python counts the value as true. */
export function isTruthy(node: YamlNode | undefined): boolean {
  if (!node) return false;
  if (node.kind !== "scalar") return (node.kind === "map" ? node.entries : node.items).length > 0;
  if (node.type === "str") return node.text !== "";
  return node.text !== "False" && node.text !== "None" && Number(node.text) !== 0;
}
