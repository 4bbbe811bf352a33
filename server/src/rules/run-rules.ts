import type { BoundLaunch } from "../launch/bound-launch";
import { type Doubts, doubtFrom } from "../launch/doubts";
import type { Observation } from "../launch/observation";
import type { CheckOptions, Severity } from "../launch/options";
import type { Reading } from "../launch/reading";
import { cached, memoized } from "../text/cached";
import { comparePlaces, type Place } from "../text/place";
import { withBareNames } from "../text/prose";
import { locate } from "../text/source";
import { isForOlderRelease } from "./arguments/certainty";
import { Causes } from "./causes";
import { applyDirectives } from "./directives";
import { withFieldNames } from "./field-names";
import { atMost, type Finding } from "./finding";
import { mergeFindings } from "./merge";
import { internalError } from "./own-faults";
import { allRules } from "./registry";
import type { Report, Rule, RuleContext } from "./rule";
import { oncePerMistake } from "./same-mistake";

export interface Subject {
  readonly file: string;
  readonly reading: Reading;
  readonly launches: readonly BoundLaunch[];
  readonly options: CheckOptions;
  readonly doubts: Doubts;
}

/** The findings, and the launches that they refer to: those given, or for one that loses flags a copy that knows it. */
export function runRules(
  subject: Subject,
  rules: readonly Rule[] = allRules,
): { launches: BoundLaunch[]; findings: Finding[] } {
  const { reading, options } = subject;
  // As in most files that name SGLang.
  if (subject.launches.length + reading.observations.length + reading.directives.length === 0)
    return { launches: [], findings: [] };
  const causes = new Causes();
  // The syntax rules come first, since they judge the words that the parser really gets.
  const ofSyntax = findingsOf(stagesOf(rules, true), subject, causes);
  const copies = new Map(
    subject.launches.filter((each) => causes.losesFlags(each)).map((each) => [each, each.withLostFlags()]),
  );
  const current = (launch: BoundLaunch): BoundLaunch => copies.get(launch) ?? launch;
  const launches = subject.launches.map(current);
  const others = findingsOf(stagesOf(rules, false), { ...subject, launches }, causes);
  const weighed = oncePerMistake([...ofSyntax, ...others])
    .map((finding) => causes.weighed(finding, options))
    .map((finding) => (copies.size > 0 ? withLaunches(finding, current) : finding));
  const shown = mergeFindings(applyDirectives(weighed, reading.directives, rules, options), launches.filter(runs));
  return { launches, findings: shown.sort((a, b) => comparePlaces(a.place, b.place)) };
}

function runs({ binding }: BoundLaunch): boolean {
  return !binding.asksForHelp;
}

function withLaunches(finding: Finding, current: (launch: BoundLaunch) => BoundLaunch): Finding {
  const fixes = finding.fixes.map((fix) => ({
    ...fix,
    changes: fix.changes.map(({ launch, intents }) => ({ launch: launch && current(launch), intents })),
  }));
  return { ...finding, launches: finding.launches.map(current), fixes };
}

/** So many launches stay in the processor's cache while the rules go over them. */
const launchesInBatch = 32;

/** Some launches, as each kind of rule gets them. */
type Batch = Record<"running" | "written" | "fullOrFacts" | "full", readonly BoundLaunch[]>;

/** A rule in one shape for all, which makes it quick to read hundreds of them for each file. */
interface Step {
  readonly rule: Rule;
  readonly check: Rule["check"];
  readonly checksFacts: boolean;
  readonly takes: keyof Batch;
}

function stepOf(rule: Rule): Step {
  const { check, checksNames, checksFacts = false } = rule;
  const takes = checksNames ? (checksFacts ? "running" : "written") : checksFacts ? "fullOrFacts" : "full";
  return { rule, check, checksFacts, takes };
}

function batchOf(running: readonly BoundLaunch[]): Batch {
  const written = running.filter((launch) => launch.written.partial !== "facts");
  const isFull = (launch: BoundLaunch): boolean => launch.written.partial !== "names";
  return { running, written, fullOrFacts: running.filter(isFull), full: written.filter(isFull) };
}

/** A rule that checks the file starts a stage: it waits for all earlier rules, whose findings may absorb its own. */
const stagesOf = memoized((rules: readonly Rule[], ofSyntax: boolean): readonly (readonly Step[])[] => {
  const stages: Step[][] = [];
  for (const rule of rules.filter(({ category }) => (category === "syntax") === ofSyntax)) {
    if (rule.checkFile || stages.length === 0) stages.push([]);
    stages.at(-1)?.push(stepOf(rule));
  }
  return stages;
});

/** In the order of the rules. */
function findingsOf(stages: readonly (readonly Step[])[], subject: Subject, causes: Causes): Finding[] {
  const { reading, options, doubts } = subject;
  const all = batchOf(subject.launches.filter(runs));
  const batches = Array.from({ length: Math.ceil(all.running.length / launchesInBatch) }, (_, index) =>
    batchOf(all.running.slice(index * launchesInBatch, (index + 1) * launchesInBatch)),
  );
  const fileStart: Place = { file: subject.file, start: 0, end: 0 };
  const findings = new Map<Rule, Finding[]>();
  const stopped = new Set(Object.keys(options.severities).filter((id) => options.severities[id] === "off"));
  // Shared by all rules: hundreds of them run at each keystroke, and most report nothing.
  let active: Rule | undefined;
  let current: BoundLaunch | undefined;
  const report = (made: Report): void => {
    if (!active) return;
    const launch = made.launch ?? current;
    const finding = findingOf(active, made, launch, subject, fileStart);
    if (causes.absorbs(finding)) return;
    if (launch && made.explains) causes.note(finding, launch, made.explains);
    cached(findings, active, () => []).push(finding);
  };
  const observed: RuleContext["observed"] = (kind) =>
    reading.observations.filter((seen): seen is Extract<Observation, { kind: typeof kind }> => seen.kind === kind);
  const withFacts: RuleContext = { launches: all.running, reading, options, observed, report };
  const withoutFacts: RuleContext = { ...withFacts, launches: all.written };
  /** On the file, if there is no batch. */
  const run = ({ rule, check, checksFacts, takes }: Step, batch?: Batch): void => {
    if (stopped.size > 0 && stopped.has(rule.id)) return;
    const context = checksFacts ? withFacts : withoutFacts;
    active = rule;
    current = undefined;
    try {
      doubts.reason = undefined;
      if (!batch) rule.checkFile?.(context);
      if (!check || !batch) return;
      const subjects = batch[takes];
      // This runs for every rule and launch, mostly before it is optimised, when an iterator would double its cost.
      for (let index = 0; index < subjects.length; index++) {
        current = subjects[index] as BoundLaunch;
        doubts.reason = undefined;
        check(current, context);
      }
    } catch (error) {
      stopped.add(rule.id);
      const fault = internalError(current?.written.place ?? fileStart, `The rule ${rule.id}`, error);
      cached(findings, rule, () => []).push(fault);
    }
  };
  const inOrder: Finding[][] = [];
  for (const stage of stages) {
    if (stage[0]?.rule.checkFile) run(stage[0]);
    for (const batch of batches) for (let index = 0; index < stage.length; index++) run(stage[index] as Step, batch);
    if (findings.size === 0) continue;
    const placeOf = (reporter: Rule): number => stage.findIndex(({ rule }) => rule === reporter);
    const reporting = [...findings].sort(([a], [b]) => placeOf(a) - placeOf(b));
    for (const [, found] of reporting) inOrder.push(found);
    findings.clear();
  }
  return inOrder.flat();
}

/** What rests on a release that is only assumed is seldom worth a warning. */
function ceilingOf({ severity, category }: Rule, report: Report, launch: BoundLaunch | undefined): Severity {
  if (!launch?.release.candidates || !report.dependsOnRelease) return severity;
  if (report.tag === "deprecated") return "hint";
  return category === "startup" && isForOlderRelease(launch) ? atMost(severity, "info") : severity;
}

function findingOf(
  rule: Rule,
  report: Report,
  launch: BoundLaunch | undefined,
  { options, doubts }: Subject,
  fileStart: Place,
): Finding {
  const own = atMost(report.severity ?? rule.severity, ceilingOf(rule, report, launch));
  const release = report.dependsOnRelease ? launch?.assumptionAbout(report.restsOn ?? []) : undefined;
  const unfollowed = launch?.written.unfollowed;
  const guess = launch?.written.guess;
  const doubt = doubts.about(report.restsOn ?? [], unfollowed) ?? (guess && `This assumes that ${guess}.`);
  const isLoweredByUnfollowed = unfollowed && own === "error" && doubt === doubtFrom(unfollowed);
  const cause = isLoweredByUnfollowed ? [{ place: locate(unfollowed), message: "This was not followed." }] : [];
  const caveat = release ? ` Assuming SGLang ${release.version}: ${release.evidence}.` : "";
  const configured = options.severities[rule.id];
  const isUnconfirmed = own === "error" && rule.category === "startup" && launch?.release.unseen && !release;
  const unseen = isUnconfirmed ? ` Known releases do this, but ${launch.release.evidence} is of another build.` : "";
  const softened = release || doubt || isUnconfirmed ? atMost(own, "warning") : own;
  // A syntax finding quotes text to show where it starts and ends.
  const worded = (message: string): string => (rule.category === "syntax" ? message : withBareNames(message));
  return {
    rule: rule.id,
    category: rule.category,
    severity: configured && configured !== "off" ? configured : softened,
    isDoubtedError: own === "error" && doubt !== undefined && !release && !isUnconfirmed,
    message:
      worded(withFieldNames(report.message, launch)) + caveat + unseen + (doubt && own === "error" ? ` ${doubt}` : ""),
    place: report.place ?? launch?.written.place ?? fileStart,
    related: [...(report.related ?? []), ...cause].flatMap(({ place, message }) =>
      place ? [{ place, message: worded(message) }] : [],
    ),
    fixes: (report.fixes ?? []).map(({ intents, alongWith = [], ...fix }, index, [first]) => ({
      ...fix,
      safe: fix.safe && !guess,
      isAlternative: index > 0 && !(fix.safe && first?.safe),
      changes: [{ launch, intents }, ...alongWith],
    })),
    launches: launch ? [launch] : [],
    tag: report.tag,
  };
}
