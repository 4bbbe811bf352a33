import { type Catalogs, shipped } from "../catalog/catalog";
import { shippedVariables, type VariableCatalog } from "../catalog/variables";
import { compareVersions, normalizeVersion } from "../catalog/versions";
import type { Directive } from "./directive";
import type { Launch } from "./launch";
import type { CheckOptions } from "./options";
import type { Release, ReleaseEvidence } from "./release";

export interface ReleaseChoice {
  readonly release: Release;
  readonly catalogs: Catalogs;
  readonly variables: VariableCatalog;
}

/** First match wins: the command line, a directive, the file's evidence, configuration, the project, the newest. */
export function chooseRelease(
  evidence: ReleaseEvidence | undefined,
  directive: Directive | undefined,
  options: CheckOptions,
  { entry, projectRelease }: Partial<Pick<Launch, "entry" | "projectRelease">> = {},
): ReleaseChoice {
  const inShipped = (release: Release): ReleaseChoice => ({ release, catalogs: shipped, variables: shippedVariables });
  if (options.forcedRelease) return inShipped(stated(options.forcedRelease, "--sglang"));
  const directed = directive && normalizeVersion(directive.value);
  if (directed) {
    const { origin, value, place } = directive;
    const pin = { ...origin, start: origin.start + (/^v/i.test(value) ? 1 : 0) };
    return inShipped({ ...stated(directed, "a launchlint comment"), place, pin });
  }
  const place = evidence?.place;
  const local = options.localCatalog?.(evidence?.image);
  if (local && (local.hasRouter || entry !== "router")) {
    const exact = local.hasRouter || (entry !== "router-and-servers" && entry !== "trainer");
    const evidence = `the catalog ${local.name}${exact ? "" : ", which has no router"}`;
    const version = local.catalogs.server.newest;
    const release = { version, exact, unseen: !local.isKnownRelease, evidence, place, alternatives: [] };
    return { release, catalogs: local.catalogs, variables: local.variables };
  }
  const shown = evidence && fromEvidence(evidence);
  if (shown) return inShipped({ ...shown, place, pin: evidence.pin });
  if (options.defaultRelease) return inShipped(stated(options.defaultRelease.version, options.defaultRelease.from));
  if (!projectRelease) return inShipped({ ...assumed(evidence), place });
  const probable = fromEvidence(projectRelease) ?? assumed(projectRelease);
  // The launch may run in another environment, or on a copy that the project patches.
  return inShipped({ ...probable, mayHaveMore: true, place: projectRelease.place, heldBy: projectRelease.description });
}

/** The newest of the releases that are left open. */
function assumed(evidence: ReleaseEvidence | undefined): Release {
  const { versions, newest } = shipped.server;
  const common = { exact: false, mayHaveMore: true, alternatives: [] };
  if (evidence?.among) {
    const candidates = evidence.among.map((version) => shipped.server.nearest(version));
    const why = `the newest known release for ${evidence.description}`;
    return { ...common, version: candidates.at(-1) ?? newest, candidates, evidence: why };
  }
  // These tags move on with SGLang, and leave the older releases behind.
  const isLatest = /(?:^|\/)lmsysorg\/sglang(?::(?:latest|dev)(?:-(?:cu\d+|runtime))*)?$/.test(evidence?.image ?? "");
  const why = evidence ? `${evidence.description} names no release` : "nothing names a release";
  return { ...common, version: newest, candidates: isLatest ? [newest] : versions, evidence: why };
}

function stated(version: string, by: string): Release {
  const { versions, newest } = shipped.server;
  if (versions.includes(version)) return { version, exact: true, evidence: by, alternatives: [] };
  const standIn = shipped.server.nearest(version);
  const pastCatalog = compareVersions(version, newest) > 0 ? version : undefined;
  const evidence = `${by} says ${version}, which ${pastCatalog ? "is newer than" : "is not in"} the catalog`;
  const alternatives = following(standIn, 1);
  // Before the catalog starts, even its oldest release is a guess.
  const candidates = compareVersions(version, standIn) < 0 && standIn === versions[0] ? [standIn] : undefined;
  const mayHaveMore = pastCatalog !== undefined || candidates !== undefined;
  return { version: standIn, exact: false, evidence, alternatives, pastCatalog, candidates, mayHaveMore };
}

function fromEvidence({ kind, version, date, description, orNewest, isCustom }: ReleaseEvidence): Release | undefined {
  if (kind === "exact" && version) return stated(version, description);
  if (kind === "hint" && version) {
    const release = stated(version, description);
    // A dated build is of that release or of any up to its date.
    const later = date ? between(release.version, around(date).at(-1)) : release.alternatives;
    const mayHaveMore = release.mayHaveMore || isCustom || isPastCatalog(date);
    return { ...release, exact: false, mayHaveMore, alternatives: orNewest ? [shipped.server.newest] : later };
  }
  if (kind !== "nightly" || !date) return undefined;
  const [before = shipped.server.newest, ...alternatives] = around(date);
  const evidence = `${description}, built on ${date}`;
  return { version: before, exact: false, evidence, alternatives, mayHaveMore: isPastCatalog(date) };
}

function isPastCatalog(date: string | undefined): boolean {
  return date !== undefined && shipped.server.file.releases.every((release) => (release.date ?? "") < date);
}

/** The release before a date and the two after: a build can hold work that the next release was cut without. */
function around(date: string): string[] {
  const { server } = shipped;
  const before = server.file.releases.findLast((release) => (release.date ?? "") <= date) ?? server.file.releases[0];
  return before ? [before.version, ...following(before.version, 2)] : [];
}

/** The next `count` releases. A `.postN` does not count, as it is patched from its base. */
function following(version: string, count: number): string[] {
  const { versions } = shipped.server;
  const later = versions.slice(versions.indexOf(version) + 1);
  const bases = later.filter((each) => !each.includes("post"));
  const last = bases.slice(0, count).at(-1);
  return last ? later.slice(0, later.indexOf(last) + 1) : later;
}

function between(after: string, upTo: string | undefined): string[] {
  return shipped.server.versions.filter(
    (version) => compareVersions(version, after) > 0 && compareVersions(version, upTo ?? after) <= 0,
  );
}
