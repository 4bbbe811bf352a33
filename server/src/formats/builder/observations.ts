import type { Launch } from "../../launch/launch";
import type { Observation } from "../../launch/observation";
import { placeOfWord, wordOf } from "../../launch/word";
import type { Built } from "../../syntax/builder/commands";
import { piecesIn, primitive } from "../../syntax/builder/values";
import { locate, placeIn, type Source } from "../../text/source";

/** Flags that run into the word before them. The launch has them apart, as the author meant them. */
export function gluedFlags({ value }: Built, { words }: Launch): Observation[] {
  const pieces = piecesIn(value);
  return pieces.flatMap(({ gap }, index): Observation[] => {
    const origin = gap && pieces[index + 1]?.origin;
    const start = origin && locate(origin)?.start;
    const at = start === undefined ? -1 : words.findIndex((word) => placeOfWord(word)?.start === start);
    const [before, flag] = [words[at - 1], words[at]];
    const comma = value.kind === "list" ? gap?.comma : undefined;
    const place = comma ?? gap?.space;
    return before && flag && place
      ? [{ kind: "glued-flag", before, flag, gap: place, missing: comma ? "comma" : "space" }]
      : [];
  });
}

/** Keys that were looked up in a table of flags in vain, and that reach the command in no other way. */
export function droppedKeys({ misses, value }: Built, source: Source): Observation[] {
  if (misses.length === 0) return [];
  const pieces = piecesIn(value);
  const text = pieces.map((piece) => piece.text).join("");
  const starts = new Set(pieces.map(({ origin }) => origin?.start));
  return misses.flatMap(({ key, table, name }): Observation[] => {
    const flags = [...table.entries.values()].map((entry) => entry.value);
    const isOfFlags =
      flags.every((flag) => /^-{0,2}[a-z][\w-]*$/.test(String(primitive(flag)))) &&
      flags.some((flag) => piecesIn(flag).some(({ origin }) => origin && starts.has(origin.start)));
    const own = key.keyOf ? piecesIn(key.keyOf) : [];
    const isOff = key.keyOf?.kind === "scalar" && (key.keyOf.value === null || key.keyOf.value === false);
    const arrives =
      text.includes(`--${key.text.replaceAll("_", "-")}`) ||
      [...own, ...key.fragments].some(({ origin }) => origin && starts.has(origin.start));
    if (!isOfFlags || isOff || arrives) return [];
    const place = placeIn(source, table.at.start, table.at.end);
    return [
      {
        kind: "dropped-key",
        key: wordOf(key.fragments),
        table: place,
        tableName: name || "its table",
        known: [...table.entries.keys()],
      },
    ];
  });
}
