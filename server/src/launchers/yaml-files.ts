import { parseYaml } from "../readers/yaml/parse";
import type { YamlNode } from "../readers/yaml/tree";
import { LimitExceeded, limits } from "../text/limits";
import type { FileSource } from "../text/source";

/** What is needed of other YAML files, kept for as long as their text stays the same. */
export class YamlFiles<Digest> {
  private readonly known = new Map<string, { readonly text: string; readonly digest: Digest | undefined }>();

  constructor(
    private readonly digestOf: (root: YamlNode) => Digest,
    private readonly capacity: number,
    /** Blanks what the digest has no use for, and keeps all offsets. */
    private readonly narrow: (text: string) => string = (text) => text,
  ) {}

  /** Undefined for a file that is empty or past a limit, which is that file's own finding. */
  of(source: FileSource): Digest | undefined {
    const known = this.known.get(source.file);
    if (known?.text === source.text) return known.digest;
    const digest = this.read(source);
    this.known.delete(source.file);
    this.known.set(source.file, { text: source.text, digest });
    const [oldest = ""] = this.known.keys();
    if (this.known.size > this.capacity) this.known.delete(oldest);
    return digest;
  }

  private read({ file, text }: FileSource): Digest | undefined {
    try {
      const [root] = text.length > limits.fileBytes ? [] : parseYaml({ file, text: this.narrow(text) }).documents;
      return root && this.digestOf(root);
    } catch (error) {
      if (error instanceof LimitExceeded) return undefined;
      throw error;
    }
  }
}
