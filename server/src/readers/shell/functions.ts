import type { Truth } from "./paths";
import { type Summary, summaryOf } from "./summary";
import type { Function as FunctionNode, Script } from "./syntax";

export interface Definition {
  readonly node: FunctionNode;
  readonly script: Script;
  readonly file: string | undefined;
  readonly guard: Truth;
  /** What the name means where the guard does not hold. */
  readonly earlier: Definition | undefined;
}

/** The functions of a shell, by name. */
export class Functions {
  private definitions = new Map<string, Definition>();
  /** They hold until a function is defined, which any of them may call. */
  private summaries: Map<string, Summary> | undefined;

  get size(): number {
    return this.definitions.size;
  }

  has(name: string): boolean {
    return this.definitions.has(name);
  }

  get(name: string): Definition | undefined {
    return this.definitions.get(name);
  }

  define(definition: Definition): void {
    this.definitions.set(definition.node.name.value, definition);
    this.summaries = undefined;
  }

  /** Starts with the functions of another shell, and shares what is worked out about them. */
  goOnFrom(other: Functions): void {
    this.definitions = new Map(other.definitions);
    other.summaries ??= new Map();
    this.summaries = other.summaries;
  }

  summaryOf(name: string, marks: RegExp): Summary {
    this.summaries ??= new Map();
    const summary = this.summaries.get(name) ?? summaryOf(name, (each) => this.get(each), marks);
    this.summaries.set(name, summary);
    return summary;
  }
}
