import { parseYaml } from "../../syntax/yaml/parse";
import type { YamlNode } from "../../syntax/yaml/tree";
import { limits, unlessPastLimit } from "../../text/limits";
import type { FileSource, Source } from "../../text/source";

/** What is needed of other files, kept for as long as their text stays the same. */
export class FileCache<Summary> {
  private readonly known = new Map<string, { readonly text: string; readonly summary: Summary }>();

  constructor(
    private readonly summarize: (source: FileSource) => Summary,
    private readonly capacity: number,
  ) {}

  of(source: FileSource): Summary {
    const known = this.known.get(source.file);
    if (known?.text === source.text) return known.summary;
    const summary = this.summarize(source);
    this.known.delete(source.file);
    this.known.set(source.file, { text: source.text, summary });
    const [oldest = ""] = this.known.keys();
    if (this.known.size > this.capacity) this.known.delete(oldest);
    return summary;
  }
}

/** A summary is undefined for a file that is empty or past a limit, which is that file's own finding. */
export class YamlFileCache<Summary> extends FileCache<Summary | undefined> {
  constructor(summarize: (root: YamlNode) => Summary, capacity: number) {
    super((source) => summarizeYaml(source, summarize), capacity);
  }
}

export const yamlRoots = new YamlFileCache((root) => root, 64);

export function summarizeYaml<Summary>(source: Source, summarize: (root: YamlNode) => Summary): Summary | undefined {
  if (source.text.length > limits.fileBytes) return undefined;
  return unlessPastLimit(() => {
    const [root] = parseYaml(source).documents;
    return root && summarize(root);
  });
}
