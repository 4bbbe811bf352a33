import { limits } from "../../text/limits";
import type { Built } from "./commands";
import { type Piece, piecesIn } from "./values";

const mostParts = 200;

/** As the value of a variable or a key, and not in a label. */
export const scenarioName = /[Ll]ow[-_]?[Ll]at|LOW_LAT|\b(?:latency|throughput|interactive)(?:["']|$)/;

export function scenariosOf({ decisions, setting }: Built): string[] {
  const named = decisions.filter(({ test, holds }) => holds && scenarioName.test(test.label));
  return [
    ...named.map(({ test }) => test.id),
    ...[...setting.scenarios.values()].filter((name) => scenarioName.test(name)),
  ];
}

/** Its text, piece by piece, each with the place where it is written. With `wanted`, only the pieces that match. */
function partsOf({ value, env, launcher }: Built, wanted?: RegExp): string[] {
  const pieces: Piece[] = [];
  for (const each of [value, env, launcher?.model, launcher?.positional]) if (each) piecesIn(each, pieces);
  const items = value.kind === "list" ? value.items : [];
  const unknown = items.flatMap((item) => (item.kind === "unknown" ? [`${item.at.start} unknown`] : []));
  const kept = wanted ? pieces.filter(({ text }) => wanted.test(text)) : pieces;
  return [...kept.map(({ origin, text }) => `${origin?.start} ${text}`), ...unknown];
}

/** Commands that differ in their text, in where it is written, or in the scenario that they are for. */
export class Distinct {
  readonly all = new Map<string, Built>();

  add(command: Built): void {
    const key = [command.fate, command.at?.start, ...partsOf(command), ...scenariosOf(command)].join("\0");
    const same = this.all.get(key);
    if (!same) this.all.set(key, command);
    else
      same.decisions = same.decisions.filter(({ test, holds }) =>
        command.decisions.some((other) => other.holds === holds && other.test.id === test.id),
      );
  }
}

/** Enough commands to show each piece with each other one that it meets, since most faults lie between two flags. */
export class Covering {
  readonly kept: Built[] = [];
  /** For each piece, the kept commands that show it, one to a bit. */
  private readonly shownBy = new Map<string, bigint>();

  add(command: Built): void {
    const { shownBy, kept } = this;
    if (kept.length >= limits.paths) return;
    const parts = [...new Set([...partsOf(command, /\w/), ...scenariosOf(command)])];
    // Most pieces always come together, and so count as one.
    const showings = [...new Set(parts.map((part) => shownBy.get(part) ?? 0n))];
    const isNew =
      parts.length > mostParts ? showings.includes(0n) : showings.some((a) => showings.some((b) => (a & b) === 0n));
    if (!isNew) return;
    const bit = 1n << BigInt(kept.length);
    for (const part of parts) shownBy.set(part, (shownBy.get(part) ?? 0n) | bit);
    kept.push(command);
  }
}
