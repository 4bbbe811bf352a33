import { parseYaml } from "../../syntax/yaml/parse";
import type { YamlNode } from "../../syntax/yaml/tree";
import { LimitExceeded, limits } from "../../text/limits";
import type { FileSource, Source } from "../../text/source";

/** What is needed of other files, kept for as long as their text stays the same. */
export class Digests<Digest> {
  private readonly known = new Map<string, { readonly text: string; readonly digest: Digest }>();

  constructor(
    private readonly digestOf: (source: FileSource) => Digest,
    private readonly capacity: number,
  ) {}

  of(source: FileSource): Digest {
    const known = this.known.get(source.file);
    if (known?.text === source.text) return known.digest;
    const digest = this.digestOf(source);
    this.known.delete(source.file);
    this.known.set(source.file, { text: source.text, digest });
    const [oldest = ""] = this.known.keys();
    if (this.known.size > this.capacity) this.known.delete(oldest);
    return digest;
  }
}

/** A digest is undefined for a file that is empty or past a limit, which is that file's own finding. */
export class YamlFiles<Digest> extends Digests<Digest | undefined> {
  constructor(digestOf: (root: YamlNode) => Digest, capacity: number) {
    super((source) => digestYaml(source, digestOf), capacity);
  }
}

export function digestYaml<Digest>(source: Source, digestOf: (root: YamlNode) => Digest): Digest | undefined {
  try {
    const [root] = source.text.length > limits.fileBytes ? [] : parseYaml(source).documents;
    return root && digestOf(root);
  } catch (error) {
    if (error instanceof LimitExceeded) return undefined;
    throw error;
  }
}
