/** Names in the order of how often published launches use them. Names that are rarely used are left out. */
export interface Usage {
  /** Flags, by their first spelling. */
  readonly server: readonly string[];
  readonly router: readonly string[];
  /** As a trainer takes them, with their prefixes. */
  readonly trainer: readonly string[];
  readonly variables: readonly string[];
  /** By flag. */
  readonly choices: Readonly<Record<string, readonly string[]>>;
}

/** Only completion needs it, so it is loaded on first use. */
export function usage(): Usage {
  return require("../../../schemas/catalog/usage.json");
}

/** Gives a name's position in an order. Those that it lacks come after all others. */
export function rankIn(order: readonly string[]): (name: string) => number {
  const ranks = new Map(order.map((name, index) => [name, index]));
  return (name) => ranks.get(name) ?? order.length;
}
