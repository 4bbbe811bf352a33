/** JSON with a line for each item of the top-level lists and maps, so that a new release makes a readable diff. */
export function serializeCatalog(catalog: object): string {
  const fields = Object.entries(catalog).map(([key, value]) => `  ${JSON.stringify(key)}: ${serializeField(value)}`);
  return `{\n${fields.join(",\n")}\n}\n`;
}

function serializeField(value: unknown): string {
  if (typeof value !== "object" || value === null || Object.keys(value).length === 0) return JSON.stringify(value);
  if (Array.isArray(value)) return `[\n${value.map((item) => `    ${JSON.stringify(item)}`).join(",\n")}\n  ]`;
  const lines = Object.entries(value).map(([key, item]) => `    ${JSON.stringify(key)}: ${JSON.stringify(item)}`);
  return `{\n${lines.join(",\n")}\n  }`;
}
