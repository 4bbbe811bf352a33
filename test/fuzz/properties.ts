import { posix } from "node:path";
import { shipped } from "../../server/src/catalog/catalog";
import { definitionsAt } from "../../server/src/features/cursor";
import { hasPreview, previewOf } from "../../server/src/features/preview";
import { previewPage } from "../../server/src/features/preview-view";
import { sitesOf } from "../../server/src/features/sites";
import { BoundLaunch } from "../../server/src/launch/bound-launch";
import { defaultOptions } from "../../server/src/launch/options";
import type { Analysis } from "../../server/src/project/analysis";
import { memoryHost } from "../../server/src/project/memory-host";
import { hintsIn } from "../../server/src/project/shared-files";
import type { Finding } from "../../server/src/rules/finding";
import { Service } from "../../server/src/service";
import { shownValues } from "../../server/src/sglang";
import { applyEdits, type TextEdit } from "../../server/src/text/edits";
import type { Place } from "../../server/src/text/place";
import type { Random } from "./random";
import type { Input } from "./seeds";

export interface Observer {
  fail(property: string, detail: string, after?: string): void;
  /** The text after a change, whose syntax is judged later with many others. */
  rewrote(change: string, after: string): void;
  count(what: string): void;
}

const root = "/project";

/** Every case is analysed. What needs further readings is sampled, which gives more inputs for the time. */
export function checkProperties(input: Input, random: Random, observer: Observer): void {
  const options = { ...defaultOptions, forcedRelease: input.release?.replace(/^v/, "") };
  const service = new Service(memoryHost(root, input.beside ?? {}), () => options);
  const subject = new Subject(service, posix.join(root, input.file), input.text, observer);
  const { findings, launches } = subject.analysis;
  if (launches.length > 0) observer.count("cases with a launch");
  subject.checkViews(random);
  const fixable = findings.filter(({ fixes }) => fixes.length > 0);
  if (fixable.length > 0) subject.checkFixes(random.pick(fixable));
  const turn = random.below(12);
  if (turn < 2 && fixable.length > 0) subject.checkFixAll(turn === 0);
  if (turn === 2 && findings.length > 0) subject.checkDisabling(random.pick(findings));
  if (turn === 3 && launches.length > 0) subject.checkUpgrade(random.pick(shipped.server.versions.slice(-8)));
}

class Subject {
  readonly analysis: Analysis;

  constructor(
    private readonly service: Service,
    private readonly path: string,
    private readonly text: string,
    private readonly observer: Observer,
  ) {
    this.analysis = this.analyze(text);
  }

  checkViews(random: Random): void {
    const { service, analysis, path, text } = this;
    const { findings, launches, reading } = analysis;
    for (const { rule, place, related } of findings)
      this.checkPlaces(rule, [place, ...related.map((each) => each.place)]);
    for (const { written } of launches) this.checkPlaces("launch", [written.place, written.extent]);
    this.checkPlaces(
      "link",
      reading.links.flatMap(({ from, to }) => [from, to]),
    );
    if (launches.some(hasPreview)) previewOf(random.pick(launches.filter(hasPreview)));
    const hints = hintsIn([analysis], path);
    this.checkPlaces(
      "hint",
      hints.map(({ file, offset }) => ({ file, start: offset, end: offset })),
    );
    const own = findings.filter(({ place }) => place.file === path);
    const offset = random.pick([random.below(text.length + 1), text.length, random.pick(own)?.place.end ?? 0]);
    this.checkPlaces("hover", placesIn(service.hoverAt(analysis, path, offset)));
    this.checkPlaces("definition", placesIn(definitionsAt(analysis, path, offset)));
    const completion = random.oneIn(3) ? service.completionAt([analysis], path, offset) : undefined;
    if (completion) this.checkPlaces("completion", [{ file: path, ...completion.word }]);
    random.pick(completion?.suggestions ?? [])?.documentation();
    if (random.oneIn(4))
      this.checkPlaces("preview", placesIn([sitesOf(launches, path), previewPage(analysis, { offset })]));
  }

  checkFixes(finding: Finding): void {
    const { service, analysis, observer } = this;
    const listed = service.fixesOf(analysis, finding);
    for (const fix of listed) {
      const edits = service.editsOf(analysis, fix);
      observer.count(edits ? "fixes applied" : "fixes listed, then withheld");
      if (!edits) continue;
      const after = this.edited(finding.rule, edits);
      if (finding.rule !== "unused-directive") this.checkComments(finding.rule, after);
      if (fix.safe && edits.every(({ file }) => file === this.path))
        this.checkValues(finding.rule, this.analyze(after));
    }
  }

  checkFixAll(unsafe: boolean): void {
    const { service, analysis, observer } = this;
    const isEligible = ({ safe }, { rule }) => (safe || unsafe) && rule !== "unused-directive";
    const outcome = service.fixAll(analysis, isEligible);
    if (outcome.texts.size !== 1 || !outcome.texts.has(this.path)) return;
    const name = unsafe ? "all fixes" : "all safe fixes";
    const after = this.analyze(outcome.analysis.document.text);
    observer.count("files fixed in full");
    observer.rewrote(name, after.document.text);
    this.checkComments(name, after.document.text);
    if (!unsafe) this.checkValues(name, after);
    const again = service.fixAll(after, isEligible).texts.get(this.path);
    if (again !== undefined) observer.fail("fixes converge", name, `${after.document.text}\n--- and then\n${again}`);
  }

  checkDisabling(finding: Finding): void {
    for (const { kind, edits } of this.service.actionsOf(this.analysis, finding)) {
      if (kind !== "disable" || edits.some(({ file }) => file !== this.path)) continue;
      this.observer.count("findings disabled");
      const after = this.edited("disabling", edits);
      this.checkComments("disabling", after);
      this.checkValues("disabling", this.analyze(after));
    }
  }

  checkUpgrade(version: string): void {
    const { service, analysis, observer } = this;
    const { atTarget, texts } = service.planUpgrade(analysis, { version, assumeUpgraded: true });
    observer.count("upgrades planned");
    this.checkFaults(atTarget);
    const after = texts.get(this.path);
    if (after !== undefined) {
      observer.rewrote("upgrade", after);
      this.checkComments("upgrade", after);
    }
    const pins = service.pinningEdits(analysis, version);
    if (pins) this.edited("pinning", pins);
  }

  private analyze(text: string): Analysis {
    const analysis = this.service.analyze({ path: this.path, text });
    this.checkFaults(analysis);
    return analysis;
  }

  private checkFaults({ findings, document }: Analysis): void {
    const fault = findings.find(({ rule }) => rule === "internal-error");
    if (fault)
      this.observer.fail("nothing throws", fault.message, document.text === this.text ? undefined : document.text);
  }

  private edited(change: string, edits: readonly TextEdit[]): string {
    this.checkPlaces(`an edit of ${change}`, edits);
    const after = applyEdits(
      this.text,
      edits.filter(({ file }) => file === this.path),
    );
    this.observer.rewrote(change, after);
    return after;
  }

  private checkPlaces(owner: string, places: readonly Place[]): void {
    for (const { file, start, end } of places) {
      const length = this.analysis.files.get(file)?.text.length ?? 0;
      const isInside = Number.isInteger(start) && Number.isInteger(end) && start >= 0 && start <= end && end <= length;
      if (!isInside) this.observer.fail("ranges lie inside their file", owner, `${file} ${start}-${end} of ${length}`);
    }
  }

  /** The seeds' and the mutations' comments are known by their words. One that a launch gets as text is no comment. */
  private checkComments(change: string, after: string): void {
    const passed = this.analysis.launches.flatMap(({ words, written }) => [
      ...words.map(({ text }) => text),
      ...(written.env ?? []).map(({ value }) => value.text),
    ]);
    if (passed.some((text) => text.includes("#") && !text.startsWith("{"))) return;
    const comments = (text: string) => text.match(/(?<=^|[\s`"'|;&(,]|\\[nt])# (?:note|why)\b/g)?.length ?? 0;
    if (comments(after) < comments(this.text)) this.observer.fail("comments survive", change, after);
  }

  private checkValues(change: string, after: Analysis): void {
    // A variable that SGLang does not read may go, and an old name may give way to its new one.
    const doubted = new Set(
      this.analysis.findings
        .filter(({ rule }) => rule === "unknown-env" || rule === "deprecated-env")
        .flatMap(({ message }) => message.match(/\w+/g)),
    );
    const [old, now] = [this.analysis, after].map((each) => valuesOf(each, doubted));
    if (old !== now)
      this.observer.fail("a safe fix keeps the values", change, `${after.document.text}\n${old}\n${now}`);
  }
}

/** What each launch gets and works out, as rules and the preview see it. It shares no code with the fixes' own check. */
function valuesOf({ launches }: Analysis, doubted: ReadonlySet<string>): string {
  const all = launches.map((launch) => {
    const { binding, flags, routerFlags, written } = launch;
    const stored = binding.uses.flatMap(({ flag, option }) => {
      const values = option.owner === "router" ? routerFlags : flags;
      const last = values?.use(flag.name);
      if (!last || flag.action === "deprecated_noop") return [];
      return JSON.stringify([option.owner, flag.dest, values.value(flag.name) ?? last.values.map(({ text }) => text)]);
    });
    const derived = shownValues(launch).map(({ label, value }) => [label, value]);
    const variables = launch
      .variables()
      .flatMap(({ name, value }) => (doubted.has(name.text) ? [] : `${name.text}=${value.text}`));
    return JSON.stringify([written.entry, written.variant, [...new Set(stored)].sort(), derived, variables.sort()]);
  });
  return [...new Set(all)].sort().join("\n");
}

/** Every range in a feature's plain result. */
function placesIn(value: unknown): Place[] {
  if (typeof value !== "object" || value === null || value instanceof BoundLaunch) return [];
  return "file" in value && "start" in value ? [value as Place] : Object.values(value).flatMap(placesIn);
}
