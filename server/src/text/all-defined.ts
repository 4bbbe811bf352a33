/** The items, unless one of them is missing. */
export function allDefined<Item>(items: readonly (Item | undefined)[]): Item[] | undefined {
  return items.every((item) => item !== undefined) ? [...items] : undefined;
}
