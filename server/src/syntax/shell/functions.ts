import type { Predicate } from "../../branches/paths";
import type { Function as FunctionNode, Script } from "./syntax";

export interface Definition {
  readonly node: FunctionNode;
  readonly script: Script;
  readonly file: string | undefined;
  readonly guard: Predicate;
  /** What the name means where the guard does not hold. */
  readonly earlier: Definition | undefined;
}

/** The functions of a shell, by name. */
export class Functions {
  private definitions = new Map<string, Definition>();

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
  }

  /** Starts with the functions of another shell. */
  goOnFrom(other: Functions): void {
    this.definitions = new Map(other.definitions);
  }
}
