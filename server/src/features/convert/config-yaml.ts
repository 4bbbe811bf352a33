import { destOf, type Flag, type FlagSet, isSwitch } from "../../catalog/flag-set";
import { yamlValue } from "../../fixes/yaml-text";
import { isRefusedKey } from "../../formats/yaml/config-file";
import type { FlagUse } from "../../launch/binding";
import type { BoundLaunch } from "../../launch/bound-launch";
import { attnDpSize, dpSize, dpSwitch } from "../../sglang/parallelism";
import { listOf, visible } from "../../text/prose";
import { type Conversion, isConverted, lastUses, lostFlags, obstacleTo, readBack } from "./read-back";

const command = "python3 -m sglang.launch_server --config config.yaml";

/** A launch's flags as a `--config` file that its release reads back to the same values, or why there is none. */
export function configYamlOf(launch: BoundLaunch): Conversion {
  const { flags } = launch.parser;
  const { uses, foreign } = launch.binding;
  if (launch.program !== "server") return { refusal: `A ${launch.program} takes no --config file of server flags.` };
  if (!flags.traits.config) return { refusal: `SGLang ${flags.version} has no --config.` };
  const obstacle = obstacleTo(launch);
  if (obstacle) return { refusal: obstacle };
  const isKept = (use: FlagUse): boolean => use.option.owner === "server" && isConverted(use);
  const kept = withoutDpSwitch(
    uses.filter((use) => isKept(use) && use.flag.action !== "deprecated_noop"),
    launch,
  );
  const lines: string[] = [];
  for (const use of lastUses(kept)) {
    const key = keyFor(use, flags);
    if (!key) return { refusal: `SGLang ${flags.version} refuses ${use.flag.name} in a --config file.` };
    lines.push(`${key}: ${yamlValue(use.values.map(({ text }) => text))}`);
  }
  const omitted = [...uses.filter((use) => !isKept(use) && use.flag.name !== "--config"), ...foreign];
  const leftOut = [...omitted.map(({ spelling }) => spelling), ...launch.variables().map(({ name }) => name.text)];
  const header = [`# For SGLang ${visible(flags.version)}: ${command}`];
  if (leftOut.length > 0) header.push(`# To be passed separately: ${visible([...new Set(leftOut)].join(", "))}`);
  const text = `${[...header, ...lines].join("\n")}\n`;
  const lost = lostFlags(kept, readBack(launch, "shell", command, text));
  if (lost.length === 0) return { text };
  return { refusal: `SGLang ${flags.version} would not read ${listOf(lost, "or", 3)} back from a --config file.` };
}

/** The loader refuses the switch once it is deprecated, so the DP size takes the name that says the same. */
function withoutDpSwitch(uses: FlagUse[], { flags, parser }: BoundLaunch): FlagUse[] {
  const option = parser.options.find(attnDpSize);
  if (!option || !flags.use(dpSwitch) || flags.use(attnDpSize)?.value === 1) return uses;
  const sizes = flags.use(attnDpSize) ? [] : flags.uses(dpSize);
  return uses
    .filter(({ flag }) => flag.name !== dpSwitch)
    .map((use) => (sizes.includes(use) ? { ...use, option, flag: option.flag } : use));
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
