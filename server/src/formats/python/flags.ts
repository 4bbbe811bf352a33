import type { LaunchContext } from "../../launch/launch";
import { hasTrainerPrefix } from "../../launch/trainer";
import { launcherWord, placeOfWord, type Word } from "../../launch/word";
import { isString, isSumOrGroup, summands } from "../../syntax/python/strings";
import { isStatement, type PythonNode, type PythonTree } from "../../syntax/python/tree";
import { placeIn } from "../../text/source";
import { launchCommand } from "../commands/command";
import { addLaunch, type ReadContext } from "../context";
import { launchMarks, readNamesOnly } from "../nested";
import { isSequence, Lists } from "./lists";
import { type Words, wordsOfString } from "./words";

/** The helpers of `sglang.test`, with the command to which they pass `other_args`. */
const helpers: ReadonlyMap<string | undefined, readonly string[]> = new Map([
  ["popen_launch_server", ["sglang", "serve"]],
  ["popen_launch_pd_server", ["python3", "-m", "sglang.launch_server"]],
]);

export const flagMarks = new RegExp(`${launchMarks.source}|popen_launch_`);

/** Calls that talk about flags, and pass none. */
const mentioningCall =
  /^(?:print|debug|info|warn(?:ing)?|error|exception|(?:starts|ends)with|replace|remove(?:prefix)?|index|count|add_argument|(?:assert|raises|skip|fail)\w*|\w*(?:Error|Exception))$/;

/** Finds literal flags that go to SGLang. What else is passed cannot be known, so only their names are checked. */
export function readFlags(tree: PythonTree, launchContext: LaunchContext, context: ReadContext): void {
  if (!flagMarks.test(tree.source.text)) return;
  const lists = new Lists(tree);
  const ownFlags = flagsDeclaredIn(tree);
  const run = (command: readonly Word[], { words }: Words, node: PythonNode): boolean =>
    readNamesOnly(context, () =>
      launchCommand([...command, ...words], launchContext, context, placeIn(tree.source, node.from, node.to)),
    );
  const runTrainer = ({ words }: Words, node: PythonNode): boolean => {
    const passed = words.filter(({ text }) => !ownFlags.has(text.split("=", 1)[0] ?? ""));
    const first = passed.find(({ text }) => text.includes("sglang-") && hasTrainerPrefix(text));
    const place = first && placeOfWord(first);
    if (!place) return false;
    const extent = placeIn(tree.source, node.from, node.to);
    addLaunch(context, {
      ...launchContext,
      entry: "trainer",
      command: [],
      place,
      extent,
      words: passed,
      partial: "names",
    });
    return true;
  };
  for (const node of tree.all("CallExpression")) {
    const command = helpers.get(tree.lastName(node.firstChild));
    const call = command && tree.call(node);
    const list = call?.keywords.get("other_args") ?? call?.positional[4];
    if (!command || !call || !list) continue;
    const found = lists.wordsIn(list);
    const origin = tree.origin(call.callee);
    const start = command.map((text) => ({ ...launcherWord(text, undefined, origin), addedBy: undefined }));
    if (run(start, found, node)) context.reading.observations.push(...found.glued);
  }
  for (const node of candidates(tree)) {
    const isList = summands(tree, node).some(isSequence);
    const found = isList ? lists.wordsGrownFrom(node) : wordsOfString(tree, node);
    if (!isList && isProse(found.words)) continue;
    const isFlags = isList || found.words.find(({ doubt }) => !doubt)?.text.startsWith("--");
    const isRead = (isFlags && runTrainer(found, node)) || run([], found, node);
    if (isRead) context.reading.observations.push(...found.glued);
  }
}

/** The strings and lists, each with all that is added to it, that name an entry point or a prefixed flag. */
function candidates(tree: PythonTree): PythonNode[] {
  const found = new Map<number, PythonNode>();
  for (const literal of [...tree.all("String"), ...tree.all("FormatString")]) {
    const text = tree.text(literal);
    if (!launchMarks.test(text) && !/^["'](?:.*\/)?sglang["']$/.test(text)) continue;
    let node = wholeExpression(tree, literal);
    const isOneWord = node === literal && !/\s/.test(text);
    const isAppended = node.parent?.name === "ArgList" && tree.lastName(node.parent.prevSibling) === "append";
    if (isOneWord && node.parent && isSequence(node.parent)) node = wholeExpression(tree, node.parent);
    else if (isOneWord && !isAppended && !/^(?:Update|Assign)Statement$/.test(node.parent?.name ?? "")) continue;
    if (!found.has(node.from) && !isMention(tree, node)) found.set(node.from, node);
  }
  return [...found.values()].sort((a, b) => a.from - b.from);
}

function wholeExpression(tree: PythonTree, part: PythonNode): PythonNode {
  let node = part;
  while (node.parent && (node.parent.name === "ContinuedString" || isSumOrGroup(tree, node.parent))) node = node.parent;
  return node;
}

/** In a docstring, a message, a comparison or a parser's own declarations. */
function isMention(tree: PythonTree, expression: PythonNode): boolean {
  if (isString(expression) && expression.parent?.name === "ExpressionStatement") return true;
  for (let node = expression.parent; node; node = node.parent) {
    if (isStatement(node)) return node.name === "RaiseStatement" || node.name === "AssertStatement";
    if (node.name === "CallExpression" && mentioningCall.test(tree.lastName(node.firstChild) ?? "")) return true;
    if (node.name === "BinaryExpression" && (node.getChild("in") ?? node.getChild("CompareOp"))) return true;
  }
  return false;
}

/** Three plain words in a row, or punctuation after a flag, make a sentence. */
function isProse(words: readonly Word[]): boolean {
  const start = words.findIndex(({ text }) => text.startsWith("--"));
  const shape = words.slice(Math.max(start, 0)).map(({ text }) => (/^[A-Za-z]+[,.:]?$/.test(text) ? "w" : "-"));
  return start < 0 || shape.join("").includes("www") || words.some(({ text }) => /^--[\w-]*[-,.:)*`]$/.test(text));
}

/** A script's own `--sglang-url` is no flag of SGLang's. */
function flagsDeclaredIn(tree: PythonTree): Set<string> {
  const calls = tree.all("CallExpression").filter((node) => tree.lastName(node.firstChild) === "add_argument");
  return new Set(
    calls.flatMap((node) => tree.call(node)?.positional ?? []).map((name) => tree.text(name).slice(1, -1)),
  );
}
