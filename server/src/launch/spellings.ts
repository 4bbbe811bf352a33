import type { Catalog } from "../catalog/catalog";

import { isFieldOption } from "../catalog/flag-set";

import type { Argument } from "./binding";
import type { BoundLaunch } from "./bound-launch";
import type { DeclaredFlag } from "./option-table";

/** A spelling taken apart: `--sglang-tp-size` is the server's `--tp-size` behind a trainer's prefix. */
export interface Spelling {
  readonly bare: string;
  readonly catalog: Catalog;
  /** Puts the same prefix on another option. */
  prefixed(option: string): string;
}

export function spellingIn(launch: BoundLaunch, text: string): Spelling {
  const { entry } = launch.written;
  const prefixes = entry === "trainer" ? /^--(sglang|eval-sglang|router)[-_]/ : /^--(router)-/;
  const [start = "--", name] = entry === "trainer" || entry === "router-and-servers" ? (prefixes.exec(text) ?? []) : [];
  return {
    bare: name ? `--${text.slice(start.length)}` : text,
    catalog: launch.catalogs[name === "router" || entry === "router" ? "router" : "server"],
    prefixed: (option) => (name ? `--${name}-${option.slice(2)}` : option),
  };
}

/** The option that a spelling means if it is written where this argument is; undefined if it would not work there. */
export function optionAt(launch: BoundLaunch, argument: Argument, spelling: string): DeclaredFlag | undefined {
  const option = launch.parser.options.resolve(spelling);
  const { site } = argument.word;
  if (!option || option.flag.action === "deprecated_error") return undefined;
  if (argument.word.isField && !isFieldOption(option.flag, spelling)) return undefined;
  if (site?.syntax !== "pair" || site.keys !== "config") return option;
  // The loader of `--config` judges a key by its own name, so it takes a switch by that name alone.
  const byName = spelling === `--${option.flag.dest.replaceAll("_", "-")}`;
  const isLenient = launch.parser.flags.traits.config?.dropsEveryFalse;
  const isRefused = option.flag.noConfigKey || (option.flag.type === undefined && !byName && !isLenient);
  return isRefused ? undefined : option;
}
