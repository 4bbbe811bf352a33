import type { Catalogs } from "../catalog/catalog";
import { type FlagSet, flagOf } from "../catalog/flag-set";
import { cached } from "../text/cached";
import { dynamoChoices, dynamoFlags, isDynamoFamily } from "./dynamo";
import type { Entry } from "./launch";
import { type DeclaredFlag, OptionTable, optionsOf } from "./option-table";
import { hasTrainerPrefix, trainerOptions } from "./trainer";

/** All that decides how one entry point parses its words at one release. */
export interface Parser {
  readonly entry: Entry;
  /** The router's flags for the router alone, and otherwise the server's. */
  readonly flags: FlagSet;
  readonly options: OptionTable;
}

export const helpFlag = flagOf("--help", { aliases: ["-h"] });

const parsers = new WeakMap<FlagSet, Map<Entry, Parser>>();

export function parserFor(entry: Entry, catalogs: Catalogs, version: string): Parser {
  const router = (): FlagSet => catalogs.router.at(catalogs.router.nearest(version));
  const flags = entry === "router" ? router() : catalogs.server.at(version);
  const known = cached(parsers, flags, () => new Map<Entry, Parser>());
  return cached(known, entry, () => ({ entry, flags, options: tableFor(entry, flags, router) }));
}

function tableFor(entry: Entry, flags: FlagSet, router: () => FlagSet): OptionTable {
  const help = optionsOf([helpFlag], "launcher");
  const server = (): DeclaredFlag[] => [...optionsOf(flags.flags, "server"), ...help];
  switch (entry) {
    case "launch_server":
      return new OptionTable(server(), true);
    case "serve": {
      const own = flags.traits.serve?.modelTypeFlag ? [flagOf("--model-type", { type: "str", default: "auto" })] : [];
      return new OptionTable([...server(), ...optionsOf(own, "launcher", true)], true);
    }
    case "dynamo": {
      const own = optionsOf(dynamoFlags(), "launcher", true);
      return new OptionTable([...server().map(withDynamoChoices), ...own], true, isDynamoFamily);
    }
    case "router": {
      const own = flags.flags.filter((flag) => !flag.launchServerOnly);
      return new OptionTable([...optionsOf(own, "router"), ...help], true);
    }
    case "router-and-servers":
      return new OptionTable([...prefixedRouterOptions(router()), ...server()], true);
    case "trainer": {
      const routers = prefixedRouterOptions(router()).filter(({ flag }) => !flag.launchServerOnly);
      return new OptionTable([...trainerOptions(flags), ...routers], false, (text) => !hasTrainerPrefix(text));
    }
  }
}

function withDynamoChoices(option: DeclaredFlag): DeclaredFlag {
  const { flag } = option;
  const more = dynamoChoices[flag.name];
  return more && flag.choices ? { ...option, flag: { ...flag, choices: [...flag.choices, ...more] } } : option;
}

function prefixedRouterOptions(router: FlagSet): DeclaredFlag[] {
  return router.flags.flatMap((flag) => {
    const texts = flag.launchServerOnly
      ? flag.options
      : (flag.prefixed ?? flag.options.map((option) => `--router-${option.slice(2)}`));
    return texts.map(
      (text, index): DeclaredFlag => ({ text, bare: flag.options[index] ?? flag.name, flag, owner: "router" }),
    );
  });
}
