import type { Span } from "../../text/place";
import { originOf } from "../../text/source";
import {
  assigning,
  type Code,
  declaration,
  type Expression,
  expression,
  functionOf,
  leavesAtEnd,
  literal,
  named,
  type Statement,
  spanOf,
  statement,
} from "../builder/code";
import { defines } from "../builder/slice";
import { nothing, numberAt, plain, scalar, textOf } from "../builder/values";
import { stringFragments } from "./strings";
import { childrenOf, groupsOf, type JavaScriptNode, type JavaScriptTree } from "./tree";

const isToken = ({ name }: JavaScriptNode): boolean => /^(?![A-Z])|Op$|^(?:Equals|Arrow|Spread|Star)$/.test(name);

/** A string that is being typed into a list has no comma yet. */
function apartAtLostCommas(group: JavaScriptNode[]): JavaScriptNode[][] {
  if (group.length === 1 && !group[0]?.type.isError) return [group];
  const strings = group.flatMap((node) => (node.type.isError ? childrenOf(node) : node));
  return strings.length > 1 && strings.every(({ name }) => /^(?:String|JSXAttributeValue)$/.test(name))
    ? strings.map((each) => [each])
    : [group];
}

export function lowerJavaScript(tree: JavaScriptTree): Code {
  const top = { start: 0, end: tree.source.text.length, parameters: [], body: new Lowering(tree).block(tree.top) };
  return { isPython: false, source: tree.source, top, faults: tree.faultOffsets };
}

class Lowering {
  /** Whether `this` is an instance of a class. */
  private isInClass = false;

  constructor(private readonly tree: JavaScriptTree) {}

  block(node: JavaScriptNode | undefined): Statement[] {
    if (!node) return [];
    if (!/^(?:Block|Script|ClassBody)$/.test(node.name)) return this.statement(node);
    const all = childrenOf(node).flatMap((child) => this.statement(child));
    // A function can be called above its declaration.
    const isHoisted = (each: Statement): boolean => defines(each) && each.parts[0]?.parts[1]?.start === each.start;
    return [...all.filter(isHoisted), ...all.filter((each) => !isHoisted(each))];
  }

  private statement(node: JavaScriptNode): Statement[] {
    const span = spanOf(node);
    const children = childrenOf(node);
    const [first, second, third] = children;
    const inner = children.filter((child) => !isToken(child) || child.name === "null");
    switch (node.name) {
      case "ExpressionStatement":
        return [statement("expression", span, [this.expression(first, node)])];
      case "VariableDeclaration":
        return groupsOf(children.slice(1)).map(([target, , value]) => {
          const given = value ? this.expression(value, node, target && this.tree.text(target)) : literal(span, nothing);
          return assigning(span, this.expression(target, node), given, "declare");
        });
      case "FunctionDeclaration":
      case "ClassDeclaration": {
        const definition = node.getChild("VariableDefinition");
        const name = definition ? this.tree.text(definition) : undefined;
        return [declaration(span, name ?? "default", this.expression(node, node, name))];
      }
      case "MethodDeclaration":
      case "PropertyDeclaration": {
        const key = inner.find(({ name }) => name.endsWith("PropertyDefinition"));
        const name = key ? this.tree.text(key) : "";
        const value =
          node.name === "MethodDeclaration" ? this.function(node, name, true) : this.expression(inner[1], node, name);
        return [declaration(span, `self.${name}`, value)];
      }
      case "ExportDeclaration":
        return inner.flatMap((child) => {
          if (child.name.endsWith("Declaration")) return this.statement(child);
          return second?.name === "default" ? [declaration(span, "default", this.expression(child, node))] : [];
        });
      case "IfStatement":
        return [statement("if", span, [this.expression(second, node)], [this.block(third), this.block(children[4])])];
      case "SwitchStatement": {
        const [labels, blocks]: [Expression[], Statement[][]] = [[], []];
        for (const child of third ? childrenOf(third) : []) {
          if (!child.name.endsWith("Label")) blocks.at(-1)?.push(...this.statement(child));
          else {
            labels.push(
              child.name === "CaseLabel"
                ? this.expression(childrenOf(child)[1], child)
                : expression("unknown", spanOf(child), [], "default"),
            );
            blocks.push([]);
          }
        }
        return [statement("switch", span, [this.expression(second, node), ...labels], blocks)];
      }
      case "ForStatement":
        return [this.loop(node, inner[0], this.block(inner[1]))];
      case "WhileStatement":
      case "DoStatement": {
        const [test, body] = node.name === "DoStatement" ? inner.toReversed() : inner;
        return [statement("loop", span, [this.expression(test, node)], [this.block(body)])];
      }
      case "TryStatement":
        return inner.flatMap((child) => {
          const block = this.block(child.name === "Block" ? child : (child.getChild("Block") ?? undefined));
          if (child.name === "CatchClause" && leavesAtEnd(block)) return [];
          return [statement(child.name === "CatchClause" ? "maybe" : "block", spanOf(child), [], [block])];
        });
      case "Block":
        return [statement("block", span, [], [this.block(node)])];
      case "LabeledStatement":
        return [statement("maybe", span, [], [this.block(third)])];
      case "ReturnStatement":
        return [statement("return", span, inner[0] ? [this.expression(inner[0], node)] : [])];
      case "ThrowStatement":
        return [statement("throw", span)];
      case "BreakStatement":
        return [statement("break", span)];
      case "ContinueStatement":
        return [statement("continue", span)];
      default:
        return [];
    }
  }

  private loop(node: JavaScriptNode, head: JavaScriptNode | undefined, body: Statement[]): Statement {
    const span = spanOf(node);
    const inner = head ? childrenOf(head).filter((child) => !isToken(child)) : [];
    if (head?.name === "ForSpec") {
      const parts = inner.flatMap((child) =>
        child.name === "VariableDeclaration"
          ? this.statement(child).flatMap((each) => each.parts)
          : this.expression(child, node),
      );
      return statement("loop", span, parts, [body]);
    }
    const source = this.expression(inner[1], node);
    const keys = expression("call", source, [named(source, "Object.keys"), source]);
    return statement(
      "each",
      span,
      [this.expression(inner[0], node), head?.name === "ForInSpec" ? keys : source],
      [body],
    );
  }

  private function(node: JavaScriptNode, name: string | undefined, isInClass: boolean): Expression {
    const outer = this.isInClass;
    this.isInClass = isInClass;
    const list = node.getChild("ParamList");
    const parameters = groupsOf(list ? childrenOf(list) : []).map((group) => this.item(group, node));
    const last = childrenOf(node).at(-1);
    const isBlock = last?.name === "Block" || last?.name === "ClassBody";
    const body = isBlock
      ? this.block(last)
      : [statement("return", spanOf(last ?? node), [this.expression(last, node)])];
    this.isInClass = outer;
    return functionOf({ ...spanOf(node), name, parameters, body, isClass: last?.name === "ClassBody" });
  }

  /** What stands between two commas of a list, a call or a pattern. */
  private item(nodes: readonly JavaScriptNode[], parent: JavaScriptNode): Expression {
    if (nodes.length === 1 && nodes[0]?.name !== "readonly") return this.expression(nodes[0], parent);
    const [first, second, third] = nodes.filter(({ name }) => name !== "readonly");
    const span = { start: first?.from ?? parent.from, end: nodes.at(-1)?.to ?? parent.to };
    if (!second) return this.expression(first, parent);
    if (first?.name === "Spread") return expression("spread", span, [this.expression(second, parent)]);
    if (second.name === "Equals")
      return expression("default", span, [this.expression(first, parent), this.expression(third, parent)]);
    return expression("spread", span, [expression("unknown", span)]);
  }

  private property(node: JavaScriptNode): Expression {
    const span = spanOf(node);
    const children = childrenOf(node).filter(({ name }) => !/^(?:async|Star)$/.test(name));
    const [first, second] = children;
    if (/^[gs]et$/.test(first?.name ?? "") && second?.name === "PropertyDefinition") {
      const value = expression("unknown", span, [this.function(node, undefined, false)]);
      return expression("pair", span, [literal(spanOf(second), plain(this.tree.text(second))), value]);
    }
    if (!first || first.name === "Spread" || /^[gs]et$/.test(first.name))
      return expression("spread", span, [this.expression(second, node)]);
    const name = this.tree.text(first);
    const isPlain = /^(?:Property|Variable)/.test(first.name);
    const key = isPlain
      ? literal(spanOf(first), textOf([{ text: name, origin: originOf(this.tree.source, first.from, first.to) }]))
      : this.expression(first.name === "[" ? second : first, node);
    const colon = children.findIndex((child) => child.name === ":");
    if (colon < 0 && node.getChild("ParamList"))
      return expression("pair", span, [key, this.function(node, name, false)]);
    const rest = children.slice(colon + 1);
    return expression("pair", span, [
      key,
      rest.length === 1 ? this.expression(rest[0], node, name) : this.item(rest, node),
    ]);
  }

  /** `name` is what it is assigned to. */
  private expression(node: JavaScriptNode | undefined, parent: JavaScriptNode, name?: string): Expression {
    if (!node) return expression("unknown", spanOf(parent));
    const { tree } = this;
    const span = spanOf(node);
    switch (node.name) {
      case "VariableName":
      case "VariableDefinition":
      case "PropertyDefinition":
      case "PropertyName":
      case "this":
        return tree.text(node) === "undefined" ? literal(span, nothing) : named(span, tree.text(node));
      case "null":
        return literal(span, nothing);
      case "BooleanLiteral":
        return literal(span, scalar(tree.text(node) === "true"));
      case "Number":
        return this.number(node);
      case "RegExp":
        return expression("unknown", span, [], "regexp");
      case "String":
      case "JSXAttributeValue":
      case "TemplateString":
        return this.string(node, node.name === "TemplateString" ? childrenOf(node) : []);
      default:
        return this.compound(node, name);
    }
  }

  private compound(node: JavaScriptNode, name: string | undefined): Expression {
    const { tree } = this;
    const span = spanOf(node);
    const children = childrenOf(node);
    const { 0: first, 1: second, 2: third } = children;
    const lower = (child: JavaScriptNode | undefined): Expression => this.expression(child, node);
    const items = (list: JavaScriptNode | null): Expression[] =>
      groupsOf(list === node ? children : list ? childrenOf(list) : [])
        .flatMap(apartAtLostCommas)
        .map((group) => this.item(group, node));
    const optional = children.some((child) => child.name === "?.") ? "?." : undefined;
    switch (node.name) {
      case "ArrayExpression":
      case "ArrayPattern":
        return expression("list", span, items(node));
      case "ObjectExpression":
      case "ObjectPattern":
        return expression(
          "table",
          span,
          children.filter((child) => !isToken(child)).map((child) => this.property(child)),
        );
      case "ParenthesizedExpression":
      case "AwaitExpression":
        return children.length > 3 ? expression("unknown", span) : lower(second);
      case "ArrowFunction":
        return this.function(node, name, this.isInClass);
      case "FunctionExpression":
      case "FunctionDeclaration":
        return this.function(node, name, false);
      case "ClassDeclaration":
      case "ClassExpression":
        return this.function(node, name, true);
      case "MemberExpression": {
        const last = children.at(-1);
        if (!last?.name.endsWith("PropertyName"))
          return expression("member", span, [lower(first), lower(children.at(-2))], optional);
        if (first?.name === "this" && this.isInClass) return named(span, `self.${tree.text(last)}`);
        return expression("member", span, [lower(first), literal(spanOf(last), plain(tree.text(last)))], optional);
      }
      case "CallExpression":
      case "NewExpression":
        return expression(
          "call",
          span,
          [lower(node.name === "NewExpression" ? second : first), ...items(node.getChild("ArgList"))],
          optional,
        );
      case "InstantiationExpression":
        return lower(first);
      case "TaggedTemplateExpression":
        return expression("call", span, [lower(first), lower(second)]);
      case "ConditionalExpression":
        return expression("operator", span, [lower(first), lower(third), lower(children[4])], "?:");
      case "AssignmentExpression":
        return expression(
          "assign",
          span,
          [lower(first), lower(third)],
          (second && tree.text(second).slice(0, -1)) || "=",
        );
      case "UnaryExpression":
        return this.unary(node, first, second);
      case "PostfixExpression":
        return this.unary(node, second, first);
      case "BinaryExpression":
        return this.binary(node, children);
      case "JSXElement":
        return expression("shown", span, this.shown(node));
      default:
        return expression("unknown", span, children.filter((child) => !isToken(child)).map(lower));
    }
  }

  private shown(node: JavaScriptNode): Expression[] {
    return childrenOf(node).flatMap((child) => {
      if (child.name === "JSXAttributeValue") return [this.expression(child, node)];
      if (child.name !== "JSXEscape" && child.name !== "JSXSpreadAttribute") return this.shown(child);
      return childrenOf(child)
        .filter((inner) => !isToken(inner))
        .map((inner) => this.expression(inner, child));
    });
  }

  private unary(node: JavaScriptNode, token?: JavaScriptNode, inner?: JavaScriptNode): Expression {
    const span = spanOf(node);
    const operator = token ? this.tree.text(token) : "";
    if (operator === "-" && inner?.name === "Number") return this.number(node);
    const operand = this.expression(inner, node);
    if (operator === "!" && node.name === "PostfixExpression") return operand;
    if (operator === "!" || operator === "typeof") return expression("operator", span, [operand], operator);
    const unknown = expression("unknown", span);
    return /^(?:\+\+|--|delete)$/.test(operator)
      ? expression("assign", span, [operand, unknown], "=")
      : { ...unknown, parts: [operand] };
  }

  private binary(node: JavaScriptNode, [first, token, last]: readonly JavaScriptNode[]): Expression {
    const span = spanOf(node);
    const written = token ? this.tree.text(token) : "";
    if (written === "as" || written === "satisfies") return this.expression(first, node);
    const operands = [last];
    let left = first;
    // A long sum is one list of operands, and no deep tree.
    while (written === "+" && left?.name === "BinaryExpression") {
      const [inner, operator, operand] = childrenOf(left);
      if (!operator || this.tree.text(operator) !== "+") break;
      operands.push(operand);
      left = inner;
    }
    const parts = [left, ...operands.reverse()].map((operand) => this.expression(operand, node));
    // `==` converts its operands, which matters between a number and a text.
    if (/^[=!]=$/.test(written) && parts.some(({ value }) => value?.kind === "scalar" && value.value !== null)) {
      const asText = (part: Expression): Expression => expression("call", part, [named(part, "String"), part]);
      parts.splice(0, 2, ...parts.map(asText));
    }
    const result = expression("operator", span, parts, /^[=!]==?$/.test(written) ? "==" : written);
    return written.startsWith("!") ? expression("operator", span, [result], "!") : result;
  }

  private number(node: JavaScriptNode): Expression {
    const value = Number(this.tree.text(node).replaceAll("_", ""));
    const origin = originOf(this.tree.source, node.from, node.to);
    return Number.isFinite(value)
      ? literal(origin, numberAt(origin, value, String(value)))
      : expression("unknown", origin);
  }

  private string(node: JavaScriptNode, children: readonly JavaScriptNode[]): Expression {
    const { source } = this.tree;
    const span = spanOf(node);
    const quote = source.text.charAt(span.start);
    if (span.end - span.start < 2 || source.text.charAt(span.end - 1) !== quote) return expression("unknown", span);
    const text = (at: Span, shown = at): Expression =>
      literal(shown, textOf(stringFragments(source, at.start, at.end, quote)));
    const fields = children.filter(({ name }) => name === "Interpolation");
    if (fields.length === 0) return text({ start: span.start + 1, end: span.end - 1 }, span);
    const parts = fields.flatMap((field, index) => [
      text({ start: fields[index - 1]?.to ?? span.start + 1, end: field.from }),
      this.expression(childrenOf(field).slice(1, -1)[0], field),
    ]);
    return expression("template", span, [...parts, text({ start: fields.at(-1)?.to ?? span.end, end: span.end - 1 })]);
  }
}
