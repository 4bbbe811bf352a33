import { describeDrift, impactLabels, upgradeLines } from "../../features/upgrade/wording";
import { counted, listOf, visible } from "../../text/prose";
import { type Colors, jsonText } from "../terminal";
import type { FileUpgrade } from "./plan-one";

export interface UpgradeOutcome {
  readonly to: string;
  readonly files: readonly FileUpgrade[];
  /** Whether the changes were made. */
  readonly written: boolean;
}

type Status = "migrated" | "ready" | "unchanged" | "left-alone";

function statusOf({ obstacles, rewrites }: FileUpgrade, written: boolean): Status {
  if (obstacles.length > 0) return "left-alone";
  return rewrites.length === 0 ? "unchanged" : written ? "migrated" : "ready";
}

export function upgradeJson({ to, files, written }: UpgradeOutcome): string {
  const entries = files.map((each) => {
    const { file, from, impacts, defaults, effective, obstacles, reminders } = each;
    const changes = impacts.map(({ path: _, fails: __, migration, ...impact }) => ({
      ...impact,
      migration: migration ?? null,
    }));
    return { file, from, status: statusOf(each, written), obstacles, changes, defaults, effective, reminders };
  });
  return jsonText({ to, files: entries });
}

export function upgradeText(outcome: UpgradeOutcome, colors: Colors): string {
  const sections = outcome.files.map((file) => fileSection(file, outcome, colors));
  return [...sections, summary(outcome, colors)].map((lines) => `${lines.join("\n")}\n`).join("\n");
}

function fileSection(upgrade: FileUpgrade, { to, written }: UpgradeOutcome, colors: Colors): string[] {
  const { file, from, impacts, obstacles } = upgrade;
  const status = statusOf(upgrade, written);
  const verdicts: Record<Status, string> = {
    migrated: colors.green("migrated"),
    ready: colors.green("ready to migrate"),
    unchanged: "nothing to rewrite",
    "left-alone": colors.yellow(`left alone: ${visible(obstacles.join("; "))}`),
  };
  const located = impacts.map((each) => ({
    ...each,
    where: each.file === file ? `line ${each.line}` : `${each.file}:${each.line}`,
  }));
  const lines = upgradeLines({ ...upgrade, impacts: located }, written);
  return [
    `${colors.bold(visible(file))}: ${visible(listOf(from))} → ${to}, ${verdicts[status]}`,
    ...lines.map(([label, text]) => `  ${colors.dim(label.padEnd(15))} ${visible(text)}`),
  ];
}

function tally(texts: readonly string[]): [string, number][] {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

function summary({ to, files, written }: UpgradeOutcome, colors: Colors): string[] {
  const count = (status: Status): number => files.filter((file) => statusOf(file, written) === status).length;
  const impacts = files.flatMap((file) => file.impacts);
  const byKind = tally(impacts.map(({ kind }) => impactLabels[kind])).map(([label, total]) => {
    const manual = impacts.filter(({ kind, migration }) => impactLabels[kind] === label && !migration).length;
    return `  ${label}: ${total}, of which ${manual} for a person`;
  });
  const drifts = (title: string, key: "defaults" | "effective"): string[] => {
    const rows = tally(files.flatMap((file) => file[key].map(describeDrift)));
    return rows.length === 0
      ? []
      : [title, ...rows.map(([text, total]) => `  ${visible(text)} (${counted(total, "file")})`)];
  };
  const changed = written ? `${count("migrated")} migrated` : `${count("ready")} ready to migrate`;
  const totals = `${changed}, ${count("unchanged")} with nothing to rewrite, ${count("left-alone")} left alone`;
  return [
    colors.bold(`Upgrade of ${counted(files.length, "file")} to SGLang ${to}: ${totals}.`),
    ...byKind,
    ...drifts("Defaults that change under flags that are left unset:", "defaults"),
    ...drifts("Effective values that change:", "effective"),
  ];
}
