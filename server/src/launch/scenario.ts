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
  /** The branch of a script that selects it. */
  readonly branch?: Condition;
}

const lowLatency = /(?<![bfgls])low[-_ ]?lat|min[-_ ]?latency/i;
const otherScenario = /(?:high|max)[-_ ]?(?:tpt|thr(?:ough|u)put)|throughput|mid[-_ ]?curve|balanced/i;
/** DeepEP's `low_latency` is a kernel mode, and says nothing of the workload. */
const kernelMode = /deep[-_ ]?ep[-_ ](?:mode|low_latency)|low[-_ ]latency[-_ ](?:kernel|dispatch)/i;

/** Whether a name stands for low latency, for another scenario, or (undefined) for neither or both. */
function saysLowLatency(name: string): boolean | undefined {
  if (kernelMode.test(name)) return undefined;
  const [low, other] = [lowLatency.test(name), otherScenario.test(name)];
  return low === other ? undefined : low;
}

/** First match wins: a directive, the workload's numbers, a name, and then a low limit on running requests. */
export function scenarioOf(launch: BoundLaunch): Scenario | undefined {
  const { workload, names = [], conditions = [] } = launch.written;
  const threshold = launch.options.lowLatencyConcurrency;
  const directive = launch.directive("scenario");
  if (directive) {
    const { value, place } = directive;
    return { isLowLatency: saysLowLatency(value) === true, evidence: `scenario=${value}`, place };
  }
  const selected = conditions.map(selectedBy).findLast((scenario) => scenario !== undefined);
  if (workload?.concurrency) {
    const { value, place } = workload.concurrency;
    const branch = selected?.isLowLatency ? selected.branch : undefined;
    return { isLowLatency: value <= threshold, evidence: `highest concurrency ${value}`, place, branch };
  }
  const named = (kind: string): Scenario | undefined => {
    const name = names.find((each) => each.kind === kind && saysLowLatency(each.text) !== undefined);
    return name && { isLowLatency: saysLowLatency(name.text) === true, evidence: `named ${quoted(name.text)}` };
  };
  const byName = selected ?? named("field") ?? named("title");
  if (byName) return byName;
  const limit = launch.flags.use("--max-running-requests");
  if (typeof limit?.value !== "number" || limit.value > threshold) return undefined;
  return { isLowLatency: true, evidence: `at most ${limit.value} running requests` };
}

function selectedBy(condition: Condition): Scenario | undefined {
  const { selects, holds, label, place } = condition;
  if (!selects || !holds || /deep_?ep|dispatch/i.test(selects.variable)) return undefined;
  const { variable, values } = selects;
  const isOn = values.every((value) => /^(?:1|true|yes|on)$/i.test(value));
  const verdicts = new Set(values.map((value) => saysLowLatency(isOn ? variable : value)));
  const [isLowLatency] = verdicts;
  if (isLowLatency === undefined || verdicts.size > 1) return undefined;
  return { isLowLatency, evidence: quoted(label), place, branch: condition };
}
