import { expect, test } from "vitest";
import { wordOfFault } from "../../server/src/launch/binding";
import { dataLines } from "../support/data";
import { checkLaunches, launchOf } from "../support/launches";

const verdicts = dataLines("verdicts.jsonl").map((verdict) => {
  const { launches, findings } = checkLaunches([launchOf(verdict.argv)], verdict.sglang);
  return { ...verdict, launch: launches[0], findings };
});

test("accepts and rejects what the real parser does", () => {
  expect(verdicts).toHaveLength(3000);
  const wrong = verdicts.filter(
    ({ ok, launch }) => ok !== (launch.binding.faults.length === 0 && !!launch.flags.use("--model-path")),
  );
  expect(wrong.map(({ sglang, argv }) => [sglang, argv])).toEqual([]);
});

test("stores the values that the real parser stores", () => {
  const special = (_, value) => (value?.$float ? Number(value.$float.replace("inf", "Infinity")) : value);
  for (const { values, launch, argv } of verdicts.filter(({ ok }) => ok)) {
    const stored = launch.binding.uses.filter(({ flag }) => flag.action !== "deprecated_noop");
    const actual = Object.fromEntries(stored.map(({ flag, value }) => [flag.dest, Object.is(value, -0) ? 0 : value]));
    expect(actual, argv.join(" ")).toEqual(JSON.parse(JSON.stringify(values), special));
  }
});

test("has the real parser's first complaint among its faults", () => {
  for (const { kind, flag, launch, argv } of verdicts.filter(({ ok, kind }) => !ok && kind !== "missing-required")) {
    const complaints = launch.binding.faults.map((fault) => [
      fault.kind === "stray" ? "stray-positional" : fault.kind,
      fault.argument?.flag?.name ?? fault.argument?.spelling ?? wordOfFault(fault)?.text,
    ]);
    expect(complaints, argv.join(" ")).toContainEqual([kind, flag]);
  }
});
