import type { Span } from "../../text/place";
import { dottedName, type Expression, isOptional, lastName, onlyMentions } from "./code";
import { evaluateItems, evaluateTable } from "./collections";
import { libraryCall, listMethod, tableMethod } from "./library";
import { memberOf, spoil } from "./members";
import { contains } from "./operators";
import { deadEnd } from "./questions";
import type { Run } from "./run";
import { textMethod } from "./strings";
import { field, isNull, listOf, nothing, plain, primitive, scalar, seedOf, type Table, type Value } from "./values";

export interface Call {
  readonly at: Span;
  /** With its dots. */
  readonly name: string;
  readonly given: readonly Value[];
  readonly keywords: Table;
}

/** These run what they are given as it is. */
const runners =
  /^(?:subprocess\.\w+|os\.(?:system|popen|exec\w+)|(?:.*\.)?(?:Popen|check_call|check_output|create_subprocess_\w+|(?:spawn|exec|execFile|execa)(?:Sync)?))$/;
/** These probably do, and leave a list as it was. */
const probableRunners = /run|exec|launch|start|spawn|popen|call|submit|serve|shell|process/i;
const rewriters = /^(?:subn?|Template|expandvars)$|substitute|replace|format|render|fill|interpolate/i;
const exits = /^(?:sys\.exit|os\._exit|exit|process\.exit|parser\.error)$/;

export function evaluateCall(run: Run, node: Expression): Value {
  const [callee = node, ...parts] = node.parts;
  const name = dottedName(callee);
  const method = callee.kind === "member" ? lastName(name) : undefined;
  const receiver = method === undefined ? undefined : run.evaluate(callee.parts[0]);
  if (receiver && isNull(receiver)) {
    if (isOptional(callee)) return nothing;
    throw deadEnd;
  }
  const isOwnMember =
    receiver?.kind === "table" && (method === "" || field(receiver, method ?? "")?.kind === "function");
  const target = !receiver
    ? run.evaluate(callee)
    : isOwnMember
      ? memberOf(run, receiver, run.evaluate(callee.parts[1]), callee)
      : undefined;
  if (target && isNull(target) && isOptional(node)) return nothing;
  if (
    onlyMentions(node) &&
    name !== "len" &&
    (target?.kind !== "function" || run.outline.effectsOf(target.routine).length === 0)
  ) {
    if (run.outline.carries(run.outline.factsOf(run.scope.routine).whole, run.scope.routine)) {
      run.commands.quietly(() =>
        evaluateItems(
          run,
          parts.filter((part) => callsOwnFunction(run, part)),
        ),
      );
    }
    if (exits.test(name)) throw deadEnd;
    return run.unknown(node);
  }
  const isKeyword = ({ kind, name: stars }: Expression): boolean =>
    kind === "keyword" || (kind === "spread" && stars === "**");
  const { items: given } = evaluateItems(
    run,
    parts.filter((part) => !isKeyword(part)),
  );
  const call: Call = { at: node, name, given, keywords: evaluateTable(run, parts.filter(isKeyword), node) };
  if (run.outline.marks.constructors?.has(name)) return construct(run, call, callee);
  if (run.outline.marks.launchers.has(lastName(name)) && target?.kind !== "function") return launch(run, call, callee);
  if (target?.kind === "unknown" && target.setsControls) throw deadEnd;
  if (target?.kind === "function") return run.call(target, given, node, call.keywords, receiver);
  if (exits.test(name)) throw deadEnd;
  const result = receiver && method ? callMethod(run, receiver, method, call, node) : undefined;
  return result ?? libraryCall(run, call) ?? callUnknown(run, call, receiver, callee);
}

/** What a message says matters only where it calls a builder. */
function callsOwnFunction(run: Run, node: Expression): boolean {
  if (node.kind === "keyword") return false;
  const isOwn = node.kind === "call" && run.scope.get(dottedName(node.parts[0]))?.kind === "function";
  return isOwn || node.parts.some((part) => callsOwnFunction(run, part));
}

function callMethod(run: Run, receiver: Value, method: string, call: Call, node: Expression): Value | undefined {
  const { given, keywords, at } = call;
  const [first] = given;
  if (first && /^(?:includes|has)$/.test(method)) return scalar(contains(run, receiver, first, at));
  if (receiver.kind === "text" && method === "join" && first) {
    return listMethod(run, first.kind === "list" ? first : listOf([run.many(node.parts[1] ?? at)]), "join", {
      ...call,
      given: [receiver],
    });
  }
  if (receiver.kind === "text") {
    const pattern = node.parts[1]?.name === "regexp" ? run.questions.written(node.parts[1]) : undefined;
    return textMethod(run, receiver, method, given, keywords, at, pattern) ?? spoil(run, receiver, at);
  }
  if (receiver.kind === "list") return listMethod(run, receiver, method, call);
  if (receiver.kind === "table") return tableMethod(run, receiver, method, call, dottedName(node.parts[0]?.parts[0]));
  if (method === "toString" && !first) return libraryCall(run, { ...call, name: "String", given: [receiver] });
  if (receiver.kind !== "unknown") return undefined;
  if (method === "get" && first && primitive(first) !== undefined) {
    const value = memberOf(run, receiver, first, at);
    return value.kind === "unknown" && /^(?:string|number)$/.test(typeof primitive(given[1]))
      ? { ...value, fallback: given[1] }
      : value;
  }
  return /^(?:lower|toLowerCase|strip|trim)$/.test(method) ? { ...receiver, at } : undefined;
}

function launch(run: Run, { at, name, given, keywords }: Call, callee: Expression): Value {
  const flags = field(keywords, "other_args") ?? given[4];
  const launcher = { name: lastName(name), at: callee, model: field(keywords, "model") ?? given[0] };
  if (flags?.kind === "list")
    run.commands.handOver(flags, "passed", { at, launcher, env: tableIn(field(keywords, "env")) });
  return run.unknown(at);
}

/** Its command is a list of pairs of name and value, which ends in an unknown item if there may be more. */
function construct(run: Run, { at, name, given, keywords }: Call, callee: Expression): Value {
  // Commands are told apart by their text, which `True` and `None` lack.
  const pairs = [...keywords.entries.values()].map(({ key, value }) =>
    listOf([key, value, plain(`${key.text}=${primitive(value)}`)]),
  );
  const more = keywords.isOpen || given.length > 0 ? [run.many(at)] : [];
  run.commands.handOver(listOf([...pairs, ...more]), "run", {
    at,
    launcher: { name, at: callee, positional: listOf([...given]) },
  });
  return run.unknown(at);
}

function tableIn(value: Value | undefined): Table | undefined {
  return value?.kind === "table" ? value : undefined;
}

function callUnknown(
  run: Run,
  { at, name, given, keywords }: Call,
  receiver: Value | undefined,
  callee: Expression,
): Value {
  const rewritten = rewriters.test(lastName(name)) ? given.find((value) => seedOf(value) !== undefined) : undefined;
  if (rewritten) return spoil(run, rewritten, at);
  const isRunner = runners.test(name);
  const isProbable = isRunner || probableRunners.test(lastName(name));
  const env = tableIn(field(keywords, "env") ?? field(given.at(-1), "env"));
  const [program, list] = given;
  const words = given.filter(({ kind }) => kind !== "table" && kind !== "function");
  // `spawn(program, words)`, and `exec(program, word, word)`.
  const isSpread =
    words.length > 1 &&
    isProbable &&
    (list?.kind === "list"
      ? !run.isPython && program?.kind !== "list"
      : words.some((word) => word.kind === "text" && seedOf(word) !== undefined && !/\s/.test(word.text)));
  const argv = isSpread ? listOf(words.flatMap((word) => (word.kind === "list" ? word.items : [word]))) : undefined;
  const values = argv
    ? [run.commands.made(argv, words)]
    : [...given, ...[...keywords.entries.values()].map(({ value }) => value)];
  for (const value of values) {
    if (value.kind === "function" || (!isProbable && value.kind !== "text")) run.lose(value, at);
    else if (value !== env) run.commands.handOver(value, isRunner ? "run" : "passed", { at, env });
  }
  if (receiver?.kind === "table") run.lose(receiver, at);
  // The same question gets the same answer: `is_hip()`.
  const known = given.map((value) => (value.kind === "unknown" ? value.symbol : primitive(value)));
  if (known.includes(undefined) || keywords.entries.size > 0 || callee.kind === "call") return run.unknown(at);
  const owner =
    receiver?.kind === "unknown"
      ? memberOf(run, { ...receiver, controls: undefined }, plain(lastName(name)), at)
      : undefined;
  return { kind: "unknown", symbol: `${owner?.kind === "unknown" ? owner.symbol : name}(${known})`, at };
}
