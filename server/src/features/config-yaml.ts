import { isDeepStrictEqual } from "node:util";
import { destOf, type Flag, type FlagSet, isSwitch } from "../catalog/flag-set";
import type { Value } from "../catalog/format";
import { type FlagUse, wordOfFault } from "../launch/binding";
import { BoundLaunch } from "../launch/bound-launch";
import type { LocalCatalog } from "../launch/options";
import { isRefusedKey } from "../launchers/config-file";
import type { Workspace } from "../launchers/context";
import { readFile } from "../launchers/read-file";
import { listOf, quoted, visible } from "../text/prose";
import { isMadeUp } from "./cursor";
import { maskerOf } from "./secrets";

export type ConfigYaml = { readonly yaml: string } | { readonly refusal: string };

const command = "python3 -m sglang.launch_server --config config.yaml";

/** A launch's flags as a `--config` file that its release reads back to the same values, or why there is none. */
export function configYamlOf(launch: BoundLaunch): ConfigYaml {
  const { flags } = launch.parser;
  const { uses, foreign } = launch.binding;
  const obstacle = obstacleTo(launch);
  if (obstacle) return { refusal: obstacle };
  // What a launcher works out at run time (ports, ranks, addresses) is no part of a configuration.
  const isKept = (use: FlagUse): boolean =>
    use.option.owner === "server" && use.flag.name !== "--config" && !(isMadeUp(use.word) && use.value === undefined);
  const kept = uses.filter(isKept);
  const lines: string[] = [];
  for (const use of lastUses(kept)) {
    if (use.value === undefined)
      return { refusal: `The value of ${use.flag.name} is known only when the launch runs.` };
    const key = keyFor(use, flags);
    if (!key) return { refusal: `SGLang ${flags.version} refuses ${use.flag.name} in a --config file.` };
    lines.push(`${key}: ${yamlOf(use)}`);
  }
  const omitted = [...uses.filter((use) => !isKept(use) && use.flag.name !== "--config"), ...foreign];
  const leftOut = [...omitted.map(({ spelling }) => spelling), ...launch.variables().map(({ name }) => name.text)];
  const header = [`# For SGLang ${visible(flags.version)}: ${command}`];
  if (leftOut.length > 0) header.push(`# To be passed separately: ${visible([...new Set(leftOut)].join(", "))}`);
  const yaml = `${[...header, ...lines].join("\n")}\n`;
  const changed = differences(kept, yaml, launch);
  if (changed.length === 0) return { yaml };
  return { refusal: `SGLang ${flags.version} would not read ${listOf(changed, "or", 3)} back from a --config file.` };
}

function obstacleTo(launch: BoundLaunch): string | undefined {
  const { flags } = launch.parser;
  const { faults, opening } = launch.binding;
  const shown = maskerOf(launch);
  if (launch.program !== "server") return `A ${launch.program} takes no --config file of server flags.`;
  if (!flags.traits.config) return `SGLang ${flags.version} has no --config.`;
  const faulty = (faults[0] && wordOfFault(faults[0])) ?? launch.refusedKeys[0];
  if (faulty) return `SGLang ${flags.version} refuses ${quoted(shown(faulty).text)}. Fix that first.`;
  if (opening) return `${quoted(shown(opening.word).text)} may hold flags that are known only when the launch runs.`;
  if (launch.incomplete && !launch.written.partial) return "Some of the flags are in a file that could not be read.";
  return undefined;
}

/** A mapping has each key once. Repeats of a flag that collects its values then fail the reading back. */
function lastUses(uses: readonly FlagUse[]): FlagUse[] {
  return [...new Map(uses.map((use) => [use.flag.dest, use])).values()];
}

/** The flag's own spelling if the loader takes it, else one that stores the same, such as an old name. */
function keyFor({ flag, option }: FlagUse, flags: FlagSet): string | undefined {
  const isEquivalent = (other: Flag): boolean =>
    other.dest === flag.dest && !isSwitch(flag) && other.type === flag.type && other.nargs === flag.nargs;
  // The loader knows a switch by its destination, so `true` may work under that name alone.
  const asDestination = isSwitch(flag) ? flag.options.filter((name) => destOf(name) === flag.dest) : [];
  const names = [...asDestination, option.bare, ...flags.flags.filter(isEquivalent).flatMap(({ options }) => options)];
  return names.map((name) => name.slice(2)).find((key) => !isRefusedKey(key, flags));
}

function yamlOf({ flag, values }: FlagUse): string {
  if (values.length === 0) return "true";
  const scalars = values.map(({ text }) => scalarOf(text));
  return flag.nargs === undefined || flag.nargs === "?" ? scalars.join("") : `[${scalars.join(", ")}]`;
}

/** Bare only where PyYAML and then `str` give the same text back, or the same number. */
function scalarOf(text: string): string {
  if (/^(?:0|-?[1-9]\d{0,14})$|^-?(?:0|[1-9]\d{0,6})\.(?:0|(?!0000)\d{0,7}[1-9])$/.test(text)) return text;
  if (/^[A-Za-z/][\w./-]*$/.test(text) && !/^(?:yes|no|true|false|on|off|null)$/i.test(text)) return text;
  if (/^[ -~]*$/.test(text)) return `'${text.replaceAll("'", "''")}'`;
  const hex = (character: string): string => (character.codePointAt(0) ?? 0).toString(16).padStart(8, "0");
  return JSON.stringify(text).replace(/[^ -~]/gu, (character) => `\\U${hex(character)}`);
}

/** The flags whose values are not the same once the YAML has been loaded as SGLang loads it. */
function differences(kept: readonly FlagUse[], yaml: string, launch: BoundLaunch): string[] {
  const workspace: Workspace = {
    root: "/copy",
    read: (file) => (file === "/copy/config.yaml" ? { file, text: yaml } : undefined),
    list: () => [],
  };
  const [written] = readFile({ file: "/copy/serve.sh", text: command }, "shell", workspace).launches;
  const localCatalog = (): LocalCatalog => ({
    name: "",
    catalogs: launch.catalogs,
    variables: launch.variableCatalog,
    hasRouter: true,
    isKnownRelease: !launch.release.unseen,
  });
  const { version } = launch.release;
  const release = launch.catalogs.server.newest === version ? { localCatalog } : { forcedRelease: version };
  const copy = written && new BoundLaunch(written, [], { ...launch.options, forcedRelease: undefined, ...release });
  const faulty = new Set(copy?.binding.faults.map((fault) => ("argument" in fault ? fault.argument : fault.after)));
  const loaded = copy?.refusedKeys.length === 0 ? copy.binding.uses.filter((use) => !faulty.has(use)) : [];
  const [before, after] = [stored(kept), stored(loaded)];
  return lastUses(kept)
    .filter(({ flag }) => !isDeepStrictEqual(before.get(flag.dest), after.get(flag.dest)))
    .map(({ flag }) => flag.name);
}

function stored(uses: readonly FlagUse[]): Map<string, (Value | undefined)[]> {
  const values = new Map<string, (Value | undefined)[]>();
  for (const { flag, value } of uses) {
    values.set(flag.dest, [...((flag.action === "append" && values.get(flag.dest)) || []), value]);
  }
  return values;
}
