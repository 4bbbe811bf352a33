import { limits } from "../../text/limits";
import type { Built } from "./commands";
import { piecesIn } from "./values";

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

/** Its text, piece by piece, each with the place where it is written. */
function partsOf({ value, env, launcher }: Built): string[] {
  const pieces = [value, env, launcher?.model, launcher?.positional].flatMap((each) => (each ? piecesIn(each) : []));
  const items = value.kind === "list" ? value.items : [];
  const unknown = items.flatMap((item) => (item.kind === "unknown" ? [`${item.at.start} unknown`] : []));
  return [...pieces.map(({ origin, text }) => `${origin?.start} ${text}`), ...unknown];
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
  private readonly numbers = new Map<string, number>();
  private readonly pairs = new Set<number>();

  add(command: Built): void {
    const { numbers, pairs, kept } = this;
    if (kept.length >= limits.paths) return;
    const worded = [...partsOf(command).filter((part) => / .*\w/s.test(part)), ...scenariosOf(command)];
    const parts = [...new Set(worded)].map((part) => {
      if (!numbers.has(part)) numbers.set(part, numbers.size);
      return numbers.get(part) ?? 0;
    });
    const before = pairs.size;
    for (const a of parts) {
      for (const b of parts.length > mostParts ? [a] : parts) if (a <= b) pairs.add(a * 32_768 + b);
    }
    if (pairs.size > before) kept.push(command);
  }
}
