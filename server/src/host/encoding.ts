import { isUtf8 } from "node:buffer";

// A fix must give back every byte that it does not edit, and a standard decoder turns all that is not UTF-8 into U+FFFD.

export interface Encoding {
  readonly charset: "utf-8" | "utf-16le" | "utf-16be";
  readonly bom: boolean;
  /** Its lines end in CR alone, which the text gives as LF, as editors do. */
  readonly loneReturns?: boolean;
}

export interface Decoded {
  /** Without the BOM. A byte that is not UTF-8 stands as a lone surrogate, so that `encode` gives it back. */
  readonly text: string;
  readonly encoding: Encoding;
}

const bom = "\ufeff";
const strayByteOffset = 0xdc00;

/** In bytes read as Latin-1: one well-formed UTF-8 sequence, or else one stray byte. */
const sequenceOrStrayByte =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[\x80-\xff]/g;

/** Undefined for binary data. */
export function decode(bytes: Buffer): Decoded | undefined {
  const charset = charsetOf(bytes);
  const text = charset === "utf-8" ? decodeUtf8(bytes) : decodeUtf16(bytes, charset);
  if (text.slice(0, 8000).includes("\0")) return undefined;
  const hasBom = text.startsWith(bom);
  const body = hasBom ? text.slice(1) : text;
  // YAML, Markdown and Python take a CR for a line end. A script that starts with `#!` does not.
  const loneReturns = !body.includes("\n") && !body.startsWith("#!") && /\r[^\r]/.test(body);
  return { text: loneReturns ? body.replaceAll("\r", "\n") : body, encoding: { charset, bom: hasBom, loneReturns } };
}

export function encode(text: string, encoding: Encoding): Buffer {
  const whole = (encoding.bom ? bom : "") + (encoding.loneReturns ? text.replaceAll("\n", "\r") : text);
  if (encoding.charset === "utf-16le") return Buffer.from(whole, "utf16le");
  if (encoding.charset === "utf-16be") return Buffer.from(whole, "utf16le").swap16();
  const parts = whole.split(/([\udc80-\udcff])/u);
  return Buffer.concat(
    parts.map((part, index) => (index % 2 ? Buffer.of(part.charCodeAt(0) - strayByteOffset) : Buffer.from(part))),
  );
}

function charsetOf(bytes: Buffer): Encoding["charset"] {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  // Without a BOM, UTF-16 shows in its first characters, which in these formats are ASCII.
  const opening = bytes.subarray(0, 8);
  const hasZerosAt = (parity: number): boolean =>
    opening.length === 8 && opening.every((byte, index) => (index % 2 === parity ? byte === 0 : byte >= 9));
  if (hasZerosAt(1)) return "utf-16le";
  return hasZerosAt(0) ? "utf-16be" : "utf-8";
}

function decodeUtf8(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString("utf8");
  return bytes
    .toString("latin1")
    .replace(sequenceOrStrayByte, (found) =>
      found.length > 1
        ? Buffer.from(found, "latin1").toString("utf8")
        : String.fromCharCode(strayByteOffset + found.charCodeAt(0)),
    );
}

function decodeUtf16(bytes: Buffer, charset: Encoding["charset"]): string {
  const pairs = bytes.subarray(0, bytes.length & ~1);
  return (charset === "utf-16be" ? Buffer.from(pairs).swap16() : pairs).toString("utf16le");
}
