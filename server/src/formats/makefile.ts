import { directivesIn } from "../launch/directive";
import { type Condition, type LaunchContext, type Variable, within } from "../launch/launch";
import { wordOf } from "../launch/word";
import { type Expansion, onEachPath, type Scope, scopeOf } from "../syntax/make/expand";
import { type Guard, logicalLines, type MakeRule, parseMakefile } from "../syntax/make/lines";
import { withLineFeeds } from "../syntax/shell/prepare";
import { overlap, type Place, type Span } from "../text/place";
import {
  fragmentsAt,
  type MappedText,
  mappedText,
  maskedText,
  originOf,
  placeIn,
  sliceText,
  verbatim,
} from "../text/source";
import type { FormatReader, ReadContext } from "./context";
import { type Format, hashComments } from "./format";
import { asHint } from "./releases/image";
import { installedRelease } from "./releases/nearby";

const readMakefile: FormatReader = (written, outer, context) => {
  const source = withLineFeeds(written);
  const file = parseMakefile(maskedText(source));
  const scope = scopeOf(source, file);
  const { reading } = context;
  const firstCode = scope.text.search(/^[ \t]*[^#\s]/m);
  for (const { start, end, subject } of file.comments) {
    const comment = { origin: originOf(source, start, end), subject: subject && { ...subject, source } };
    reading.directives.push(...directivesIn({ ...comment, leading: start < firstCode }));
  }
  // Another target installs it, and need not have been made.
  const installed = installedRelease(source);
  const launchContext = within(outer, { release: installed && asHint(installed, installed.description) });
  for (const rule of file.rules) readRule(rule, scope, launchContext, context);
  reading.otherReaders = [...(reading.otherReaders ?? []), (edit) => isReadByName(edit, scope, context.file)];
};

function readRule(
  { targets, start, recipe }: MakeRule,
  scope: Scope,
  outer: LaunchContext,
  context: ReadContext,
): void {
  const { source, file, text } = scope;
  const isOneShell = file.rules.length < 1000 && file.rules.some(({ targets }) => targets[0] === ".ONESHELL");
  // Flags that have lost their backslash stay with their command, where the shell reader notices them.
  const scripts: (typeof recipe)[] = [];
  for (const line of recipe) {
    const isJoined = isOneShell || text.startsWith("--", line.start);
    if (!isJoined || !scripts.at(-1)?.push(line)) scripts.push([line]);
  }
  for (const lines of scripts) {
    if (!lines.some((line) => /sglang|\$/.test(text.slice(line.start, line.end)))) continue;
    const paths = onEachPath(scope, targets, (expansion) => {
      const parts = lines.flatMap((line) => (expansion.reaches(line.guards) ? [expansion.recipe(line)] : []));
      const commands = commandsIn(parts, isOneShell).filter((each) => each.text.includes("sglang"));
      return { commands, env: commands.length > 0 ? exportedBy(expansion, scope) : [], guards: expansion.decisions };
    });
    for (const { commands, env, guards } of paths) {
      const launchContext = within(outer, {
        env,
        unreadEnv: file.includeAt !== undefined,
        names: targets.map((name) => ({ kind: "title", text: name })),
        conditions: guards.map((guard) => conditionOf(guard, scope)),
        group: `${context.file}:${placeIn(source, start, start + 1).start}`,
      });
      for (const command of commands) context.read("shell", command, launchContext);
    }
  }
}

/** What each shell gets. A variable may expand to several lines, each of which may start with `@`, `-` or `+`. */
function commandsIn(parts: readonly MappedText[], isOneShell: boolean): MappedText[] {
  const commands: MappedText[][] = [];
  for (const part of parts) {
    const text = maskedText(part);
    for (const { start, end } of logicalLines(text)) {
      const written = text.slice(start, end);
      const isFlag = /^\s*--\w/.test(written);
      const line = sliceText(part, start + (isFlag ? 0 : (/^[\s@+-]*/.exec(written)?.[0].length ?? 0)), end);
      if (!(isFlag || isOneShell) || !commands.at(-1)?.push(line)) commands.push([line]);
    }
  }
  return commands.map((lines) =>
    mappedText(lines.flatMap(({ fragments }, index) => (index > 0 ? [{ text: "\n" }, ...fragments] : fragments))),
  );
}

function exportedBy(expansion: Expansion, { file, source }: Scope): Variable[] {
  const names = [...(file.exported.has("*") ? file.assignments.keys() : file.exported)];
  return names
    .filter((name) => /^SGL|_VISIBLE_DEVICES$/.test(name))
    .flatMap((name) => {
      const at = file.assignments.get(name)?.[0]?.nameAt;
      const value = expansion.variable(name);
      if (!at || !value) return [];
      const isAlone = file.assignments.get(name)?.length === 1;
      const written = fragmentsAt({ ...at, source }, isAlone ? verbatim : undefined);
      return [{ name: wordOf(written), value: wordOf(value.fragments) }];
    });
}

function conditionOf({ test, holds, start, end }: Guard, { source }: Scope): Condition {
  const [, variable, value] = /^ifeq \(\$[({](\w+)[)}], *([\w./-]+)\)$/.exec(test) ?? [];
  const selects = variable && value ? { variable, values: [value] } : undefined;
  const label = holds ? test : test.replace("if", "ifn");
  return { id: test, holds, label, place: placeIn(source, start, end), selects };
}

/** Whether an edit changes a variable that is read with no `$(NAME)` in this file to show it. */
function isReadByName(edit: Place, { file, source, text }: Scope, path: string): boolean {
  const isAt = ({ start, end }: Span): boolean => start < end && overlap(placeIn(source, start, end), edit);
  const isIncluded = file.includeAt !== undefined || /\.ma?k$/.test(path);
  return [...file.assignments].some(([name, assignments]) => {
    if (!assignments.some(({ value }) => isAt(value))) return false;
    const isExported = (file.exported.has(name) || file.exported.has("*")) && !name.startsWith("SGL");
    const named = String.raw`(?:ifn?def|\$[({](?:value|origin))\s+${name}\b|\$[({]\w*\$`;
    return isIncluded || isExported || new RegExp(named).test(text);
  });
}

export const makefile: Format<"makefile"> = {
  id: "makefile",
  title: "a Makefile",
  read: readMakefile,
  files: /(?:^|\/)(?:gnu)?makefile(?:\.[\w-]+)?$|\.ma?k$/i,
  editorIds: ["makefile"],
  fenceTags: /^(?:make(?:file)?|mk)$/,
  fenceContent: /^\.PHONY:|^[\w-]+:.*\r?\n\t/m,
  guessOrder: 5,
  comments: hashComments,
  completion: { forms: ["word"] },
};
