import type { Routine, Statement } from "./code";
import type { Outline, Summary, Write } from "./outline";

/** Why a body is followed: for the commands that it builds, for its result too, or for the variables that an inner function reads. */
export type Purpose = "commands" | "result" | Summary;

const mostRounds = 12;

/**
 * The statements that bear on a purpose. What the others write is unknown, so leaving one out costs detail and
 * never truth, and the conditions around them need no paths of their own.
 */
export function sliceOf(outline: Outline, routine: Routine, purpose: Purpose): ReadonlySet<Statement> {
  const isForInner = typeof purpose !== "string";
  const needed = new Set<string>(isForInner ? purpose.reads : []);
  const { statements, whole } = outline.factsOf(routine);
  if (purpose === "result") {
    for (const { name, end } of whole.writes) if (end <= (routine.parameters.at(-1)?.end ?? 0)) needed.add(name);
    for (const { name } of outline.effectsOf(routine)) needed.add(name);
  }
  const carrying = new Set(
    isForInner ? [] : statements.filter((each) => !defines(each) && outline.carries(outline.summaryOf(each), routine)),
  );
  const last = routine.body.findLast(({ start, end }) =>
    [...carrying].some((each) => start <= each.start && each.end <= end),
  );
  const exitsEnd = purpose === "result" ? routine.end : (last?.end ?? 0);
  const slice = new Set<Statement>();
  const keep = (each: Statement): void => {
    if (slice.has(each)) return;
    slice.add(each);
    const [first] = each.parts;
    const shown = first?.kind === "shown" ? first.parts.map((part) => outline.summaryOf(part)) : undefined;
    const summaries = shown?.filter((summary) => outline.carries(summary, routine)) ?? [outline.summaryOf(each)];
    for (const { reads } of summaries) for (const name of reads) needed.add(name);
  };
  const visit = (block: readonly Statement[]): "nothing" | "jumps" | "matters" => {
    let most: "nothing" | "jumps" | "matters" = "nothing";
    for (const each of block.toReversed()) {
      const inner = each.blocks.map(visit);
      const { writes } = outline.summaryOf(each);
      const matters =
        inner.includes("matters") ||
        carrying.has(each) ||
        ((each.kind === "return" || each.kind === "throw") && each.start < exitsEnd) ||
        writes.some(
          ({ name, kind, routine: writer }) =>
            kind !== "pass" &&
            needed.has(name) &&
            (writer === routine || (!defines(each) && outline.ownerOf(name, writer) !== writer)),
        );
      const jumps =
        each.kind === "break" ||
        each.kind === "continue" ||
        (inner.includes("jumps") && each.kind !== "each" && each.kind !== "loop");
      if (matters || jumps) keep(each);
      if (matters) most = "matters";
      else if (jumps && most === "nothing") most = "jumps";
    }
    return most;
  };
  for (let round = 0, size = -1; round < mostRounds && size < needed.size; round++) {
    size = needed.size;
    visit(routine.body);
  }
  return slice;
}

/** The ways in which a statement, with its blocks, may change values that it does not assign to. */
export interface Exposure {
  /** The functions that it gives to `useEffect`. */
  readonly effects: Routine[];
  /** The names in its calls, any of which may be a function. */
  readonly callees: Set<string>;
  readonly passed: Write[];
}

export function exposureOf(outline: Outline, whole: Statement): Exposure {
  const exposure: Exposure = { effects: [], callees: new Set(), passed: [] };
  const visit = (each: Statement): void => {
    if (each.kind === "return") return;
    const { reads, writes } = outline.summaryOf(each);
    const [first] = each.parts;
    const effect = reads.has("useEffect") ? first?.parts[1]?.routine : undefined;
    if (effect) exposure.effects.push(effect);
    if (first?.kind === "call" || first?.parts[1]?.kind === "call")
      for (const name of reads) exposure.callees.add(name);
    for (const write of writes) if (write.kind === "pass") exposure.passed.push(write);
    for (const block of each.blocks) block.forEach(visit);
  };
  visit(whole);
  return exposure;
}

/** Whether a statement only gives a function or a class its name. */
export function defines({ parts }: Statement): boolean {
  const first = parts[0];
  return first?.kind === "assign" && first.parts[1]?.kind === "function";
}
