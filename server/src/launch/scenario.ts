import { memoized } from "../text/cached";
import type { Place } from "../text/place";
import { quoted } from "../text/prose";
import type { BoundLaunch } from "./bound-launch";
import type { Condition } from "./launch";

/** What a launch is for, and what says so. */
export interface Scenario {
  readonly isLowLatency: boolean;
  /** For a message: `highest concurrency 8`. */
  readonly evidence: string;
  readonly place?: Place;
  /** The branch of a script that selects it. One that does not hold is an `else`. */
  readonly branch?: Condition;
}

const lowLatency = /(?<![bfgls])low[-_ ]?lat|min[-_ ]?latency/i;
const otherScenario = /(?:high|max)[-_ ]?(?:tpt|thr(?:ough|u)put)|throughput|mid[-_ ]?curve|balanced/i;
/** DeepEP's `low_latency` is a kernel mode, and says nothing of the workload. */
const kernelMode = /deep[-_ ]?ep[-_ ](?:mode|low_latency)|low[-_ ]latency[-_ ](?:kernel|dispatch)/i;
const kernelVariable = /deep_?ep|dispatch/i;

/** These also name benchmarks and terminals, so they count only beside a throughput scenario. */
const latencyAlone = /(?<![a-z]|(?:high|max|bench|benchmark|measure|test)[-_ ])(?:latency|interactive)(?![a-z])/i;

/** A test limits its requests to save memory and time. */
const testFile = /(?:^|[/\\])(?:test_[^/\\]*|conftest|[^/\\]*(?:_test|\.test|\.spec))\.(?:py|[cm]?[jt]sx?)$/;

/** Whether a name stands for low latency, for another scenario, or (undefined) for neither or both. */
function saysLowLatency(name: string, isBesideThroughput: boolean): boolean | undefined {
  if (kernelMode.test(name)) return undefined;
  const other = otherScenario.test(name);
  const low = lowLatency.test(name) || (isBesideThroughput && !other && isLatencyAlone(name));
  return low === other ? undefined : low;
}

export function isLatencyAlone(name: string): boolean {
  return latencyAlone.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, " "));
}

export function namesThroughput(name: string): boolean {
  return otherScenario.test(name) && !lowLatency.test(name) && !isLatencyAlone(name);
}

const knowsThroughput = memoized((launches: readonly BoundLaunch[]): boolean =>
  launches.some(
    ({ written: { names = [], conditions = [] } }) =>
      names.some(({ text, isBesideThroughput }) => isBesideThroughput || namesThroughput(text)) ||
      conditions.some(({ selects }) => selects && [selects.variable, ...selects.values].some(namesThroughput)),
  ),
);

/**
 * First match wins: a directive, the workload's numbers, a name, and then a low limit on running requests.
 * `launches` are all those of its file.
 */
export function scenarioOf(launch: BoundLaunch, launches: readonly BoundLaunch[] = [launch]): Scenario | undefined {
  const isLow = (name: string): boolean | undefined => saysLowLatency(name, knowsThroughput(launches));
  const { workload, names = [], conditions = [] } = launch.written;
  const threshold = launch.options.lowLatencyConcurrency;
  const directive = launch.directive("scenario");
  if (directive) {
    const { value, place } = directive;
    return { isLowLatency: saysLowLatency(value, true) === true, evidence: `scenario=${value}`, place };
  }
  const selected = conditions
    .map((condition) => selectedBy(condition, isLow) ?? byDefault(condition, conditions, isLow))
    .findLast((scenario) => scenario !== undefined);
  if (workload?.concurrency) {
    const { value, place } = workload.concurrency;
    const branch = selected?.isLowLatency ? selected.branch : undefined;
    return { isLowLatency: value <= threshold, evidence: `highest concurrency ${value}`, place, branch };
  }
  const named = (kind: string): Scenario | undefined => {
    const name = names.find((each) => each.kind === kind && isLow(each.text) !== undefined);
    return name && { isLowLatency: isLow(name.text) === true, evidence: `named ${quoted(name.text)}` };
  };
  const byName = selected ?? named("field") ?? named("title");
  if (byName) return byName;
  const limit = launch.flags.use("--max-running-requests");
  if (typeof limit?.value !== "number" || limit.value > threshold) return undefined;
  if (testFile.test(launch.written.place.file)) return undefined;
  return { isLowLatency: true, evidence: `at most ${limit.value} running requests` };
}

/** The `else` of tests on a variable is where its default leads, unless one of them asks for that. */
function byDefault(
  condition: Condition,
  all: readonly Condition[],
  isLow: (name: string) => boolean | undefined,
): Scenario | undefined {
  const { variable, fallback } = condition.selects ?? {};
  if (!variable || !fallback) return undefined;
  const isLeftOver = all.every(
    ({ holds, selects }) =>
      selects?.variable !== variable ||
      (!holds && selects.values.every((value) => value !== fallback && !/[*?[]/.test(value))),
  );
  const isLowLatency = isLeftOver && !kernelVariable.test(variable) ? isLow(fallback) : undefined;
  if (isLowLatency === undefined) return undefined;
  return { isLowLatency, evidence: quoted(`${variable} = ${fallback}`), place: condition.place, branch: condition };
}

function selectedBy(condition: Condition, isLow: (name: string) => boolean | undefined): Scenario | undefined {
  const { selects, holds, label, place } = condition;
  if (!selects || !holds || kernelVariable.test(selects.variable)) return undefined;
  const { variable, values } = selects;
  const isOn = values.every((value) => /^(?:1|true|yes|on)$/i.test(value));
  const verdicts = new Set(values.map((value) => isLow(isOn ? variable : value)));
  const [isLowLatency] = verdicts;
  if (isLowLatency === undefined || verdicts.size > 1) return undefined;
  return { isLowLatency, evidence: quoted(label), place, branch: condition };
}
