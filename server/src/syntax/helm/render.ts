import { LimitExceeded, limits } from "../../text/limits";
import { type Fragment, type MappedText, mappedText, originOf, verbatim } from "../../text/source";
import { nestedAt, readOnly } from "../../text/substitute";
import { type Call, functions, printed, sorted } from "./functions";
import type { Action, Block, Branch, TemplateNode, Token } from "./template";
import { computed, fieldOf, isScalar, isTrue, plainOf, stringOf, type Value, withDashes } from "./values";

/** What the renderings of one chart share. */
export interface Engine {
  readonly root: Value;
  readonly definitions: ReadonlyMap<string, Branch>;
  /** The branches that have been rendered. */
  readonly covered: Set<Branch>;
  steps: number;
}

interface Scope {
  readonly dot: Value;
  readonly variables: Map<string, { value: Value }>;
  /** In a loop over flags, where an edit would apply to every item that anyone ever lists. */
  readonly isRepeated?: boolean;
}

const mostSteps = 500_000;

/** Renders a template into text that knows its places in the templates and the values. */
export class Rendering {
  /** A test or a change that bears on flags could not be followed. */
  isGuessed = false;
  /** A branch was taken against its test. */
  isForced = false;
  private output: Fragment[] = [];
  private trimmedBreak: Fragment | undefined;
  private depth = 0;

  /** A branch that is not yet covered, and whose text matches `wanted`, is taken whatever its test says. */
  constructor(
    private readonly engine: Engine,
    private readonly wanted?: RegExp,
  ) {}

  render(nodes: readonly TemplateNode[], dot = this.engine.root): MappedText {
    const outer = [this.output, this.trimmedBreak] as const;
    [this.output, this.trimmedBreak] = [[], undefined];
    this.run(nodes, { dot, variables: new Map([["$", { value: dot }]]) });
    const text = mappedText(this.output);
    [this.output, this.trimmedBreak] = outer;
    return text;
  }

  private spend(steps: number): void {
    this.engine.steps += steps;
    if (this.engine.steps > mostSteps) throw new LimitExceeded("This chart takes too many steps to render");
  }

  private nested<Result>(work: () => Result): Result {
    if (++this.depth > limits.nesting)
      throw new LimitExceeded(`This chart nests more than ${limits.nesting} levels deep`);
    const result = work();
    this.depth--;
    return result;
  }

  private run(nodes: readonly TemplateNode[], scope: Scope): void {
    for (const node of nodes) {
      this.spend(1);
      if (node.kind === "block") this.nested(() => this.runBlock(node, scope));
      else if (node.kind === "action") this.print(node, scope);
      else {
        const { source, end, trimmedBreak } = node;
        const encode = scope.isRepeated ? undefined : verbatim;
        let { start } = node;
        // A line ends where it does in the template, so that deleting it leaves the lines of `{{- if }}` alone.
        const ownBreak = this.trimmedBreak && /^\r?\n/.exec(source.text.slice(start, end))?.[0];
        if (ownBreak && this.trimmedBreak) this.write(this.trimmedBreak);
        start += ownBreak ? ownBreak.length : 0;
        if (start < end)
          this.write({ text: source.text.slice(start, end), origin: originOf(source, start, end), encode });
        if (!trimmedBreak) continue;
        const text = source.text.slice(trimmedBreak.start, trimmedBreak.end);
        this.trimmedBreak ??= { text, origin: { source, ...trimmedBreak }, encode };
      }
    }
  }

  private write(fragment: Fragment): void {
    this.spend(1 + fragment.text.length / 20);
    this.output.push(fragment);
    this.trimmedBreak = undefined;
  }

  private print(action: Action, scope: Scope): void {
    const { names, value } = this.evaluate(action, scope);
    if (names.length > 0) return;
    const use = readOnly(action);
    // Quotes and margins have no place but the action.
    const own = printed(value, this.callAt(action)).map((part) => (part.origin ? part : { ...part, origin: use }));
    const parts = own.flatMap((part) => nestedAt(mappedText([part]), use));
    const last = this.output.at(-1);
    if (last?.origin && !last.usedAt && /[\s"']--$/.test(last.text) && own.length === 1 && own[0]?.encode) {
      this.output.splice(-1, 1, {
        ...last,
        text: last.text.slice(0, -2),
        origin: { ...last.origin, end: last.origin.end - 2 },
      });
      parts.splice(0, 1, ...parts.slice(0, 1).map(withDashes));
    }
    for (const part of parts) this.write(part);
  }

  private isWanted(branch: Branch): boolean {
    this.spend((branch.end - branch.head.end) / 1000);
    if (!this.wanted?.test(textOf(branch))) return false;
    const inner = branch.body.flatMap((node) => (node.kind === "block" ? node.branches : []));
    return !this.engine.covered.has(branch) || inner.some((each) => this.isWanted(each));
  }

  private runBlock({ branches }: Block, outer: Scope): void {
    const scope = { ...outer, variables: new Map(outer.variables) };
    this.spend(scope.variables.size / 10);
    const forced = this.wanted && branches.find((branch) => this.isWanted(branch));
    this.isForced ||= forced !== undefined;
    for (const branch of branches) {
      const { keyword } = branch.head;
      const { names, value } = keyword ? this.evaluate(branch.head, scope) : { names: [], value: computed(true) };
      const truth = isTrue(value);
      if (forced ? branch !== forced : truth === false) continue;
      if (truth === undefined && keyword !== "range")
        this.isGuessed ||= branches.some((each) => /--\w|\$\w+ *= /.test(textOf(each)));
      this.engine.covered.add(branch);
      if (keyword === "range") this.runLoop(branch, truth ? value : undefined, names, scope);
      else this.run(branch.body, keyword === "with" ? { ...scope, dot: truth ? value : undefined } : scope);
      return;
    }
  }

  private runLoop(branch: Branch, over: Value, names: readonly string[], scope: Scope): void {
    let turns: readonly { key: Value; value: Value }[] = [{ key: undefined, value: undefined }];
    if (over?.kind === "list") turns = over.items().map((value, index) => ({ key: computed(index), value }));
    else if (over?.kind === "map") turns = sorted(over);
    const isRepeated = scope.isRepeated || !/\b(?:command|args):/.test(textOf(branch));
    for (const { key, value } of turns) {
      this.spend(1);
      for (const [index, name] of names.entries())
        scope.variables.set(name, { value: index < names.length - 1 ? key : value });
      this.run(branch.body, { ...scope, dot: value, isRepeated });
    }
  }

  private callAt(action: Action): Call {
    const written = action.source.text
      .slice(action.start, action.end)
      .replace(/^\{\{-|-\}\}$/g, (end) => end.replace("-", ""));
    const text = /^\{\{[^{}\n]{1,200}\}\}$/.test(written) ? written : "{{ … }}";
    return { unknown: { text, origin: readOnly(action) }, spend: (steps) => this.spend(steps) };
  }

  /** `names` are the variables that the action sets. */
  private evaluate(action: Action, scope: Scope): { names: string[]; value: Value } {
    const { tokens } = action;
    const operator = tokens.slice(0, 4).findIndex(({ text }) => text === ":=" || text === "=");
    const names = tokens.slice(0, Math.max(operator, 0)).flatMap(({ text }) => (text === "," ? [] : [text]));
    const value = this.pipeline(tokens.slice(operator + 1).reverse(), action, scope);
    for (const name of names) {
      const known = tokens[operator]?.text === "=" ? scope.variables.get(name) : undefined;
      if (known) known.value = value;
      else scope.variables.set(name, { value });
    }
    return { names, value };
  }

  /** Takes its tokens from the end of `rest`, up to a closing parenthesis. */
  private pipeline(rest: Token[], action: Action, scope: Scope): Value {
    let piped: Value[] = [];
    for (let isOver = false; !isOver; ) {
      const name = /^(?!true$|false$|nil$)[a-z]\w*$/i.test(rest.at(-1)?.text ?? "") ? rest.pop()?.text : undefined;
      const values: Value[] = [];
      let token = rest.pop();
      for (; token && token.text !== "|" && token.text !== ")"; token = rest.pop()) {
        values.push(this.operand(token, rest, action, scope));
      }
      // With arguments, a field is a method, such as `.Files.Get`.
      piped = [name ? this.call(name, [...values, ...piped], action) : values.length === 1 ? values[0] : undefined];
      isOver = token?.text !== "|";
      const field = rest.at(-1);
      if (token?.text === ")" && field?.start === token.end && field.text.startsWith(".")) {
        return rest.pop()?.text.split(".").slice(1).reduce(fieldOf, piped[0]);
      }
    }
    return piped[0];
  }

  private operand({ text, start, end }: Token, rest: Token[], action: Action, scope: Scope): Value {
    this.spend(1);
    if (text === "(") return this.nested(() => this.pipeline(rest, action, scope));
    if (/^["`]/.test(text)) {
      const inner = text.slice(1, -1);
      if (text.startsWith('"') && inner.includes("\\")) return undefined;
      return stringOf([{ text: inner, origin: originOf(action.source, start + 1, end - 1) }]);
    }
    if (/^-?\d/.test(text))
      return { kind: "number", text: mappedText([{ text, origin: originOf(action.source, start, end) }]) };
    if (text === "true" || text === "false") return computed(text === "true");
    if (!/^[.$]/.test(text)) return text === "nil" ? null : this.call(text, [], action);
    const [variable, ...fields] = text.split(".");
    return fields.filter(Boolean).reduce(fieldOf, variable ? scope.variables.get(variable)?.value : scope.dot);
  }

  private call(name: string, values: readonly Value[], action: Action): Value {
    if (name === "include" || name === "template") {
      const body = this.engine.definitions.get(plainOf(values[0]) ?? "")?.body;
      const dot = values.length > 1 ? values[1] : null;
      // A helper that gets something unknown may call itself without end.
      return body && dot !== undefined ? stringOf(this.nested(() => this.render(body, dot)).fragments) : undefined;
    }
    // These change a mapping in place, or leave a loop.
    this.isGuessed ||= /^(?:(?:un)?set|(?:mustM|m)erge\w*|break|continue)$/.test(name);
    const result = functions.get(name)?.(values, this.callAt(action));
    if (isScalar(result)) this.spend(result.text.fragments.length + result.text.text.length / 20);
    return result;
  }
}

export function textOf({ head, end }: Branch): string {
  return head.source.text.slice(head.end, end);
}
