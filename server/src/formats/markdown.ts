import { directivesIn } from "../launch/directive";
import { type LaunchContext, within } from "../launch/launch";
import type { ReleaseEvidence } from "../launch/release";
import { type Block, blocksOf, type Fence, type Heading } from "../syntax/markdown/blocks";
import { commandLines, fenceText } from "../syntax/markdown/fence-text";
import { type MappedText, maskedText, originOf, placeIn, type Source } from "../text/source";
import { substitute, unknownAt } from "../text/substitute";
import type { FormatReader, ReadContext } from "./context";
import { concernsSglang } from "./detect";
import { type Format, inGuessOrder } from "./format";
import type { Language } from "./index";
import { launchMarks, reviseLaunches } from "./nested";
import { installedRelease, pulledRelease } from "./releases/nearby";

/** What a fence that sets things up says about the release of the fences after it. */
interface Setup {
  readonly release: ReleaseEvidence;
  readonly section: Heading | undefined;
  /** Whether all set-ups so far agree, so that it also holds beyond its own section. */
  readonly uncontested: boolean;
}

/** A comment that stands for flags left out, after a line of flags: `# ... other args`. */
const elision =
  /--[a-z][^\n]{0,200}\n(?:[ \t]*- [^\n]*\n)?[ \t]*# ?(?:\.\.\.|…|(?:other|more|rest of(?: the)?|remaining) (?:arg|flag|option|param))/i;

const readMarkdown: FormatReader = (source, launchContext, context) => {
  const blocks = blocksOf(maskedText(source), /\.mdx$/i.test(context.file));
  readDirectives(source, blocks, context);
  let headings: Heading[] = [];
  const tabs: string[] = [];
  let setup: Setup | undefined;
  for (const block of blocks) {
    if (block.kind === "heading") headings = [...headings.filter(({ level }) => level < block.level), block];
    else if (block.kind === "tab" && block.title !== undefined) tabs.push(block.title);
    else if (block.kind === "tab") tabs.pop();
    if (block.kind !== "fence") continue;
    const code = codeOf(source, block, context);
    if (!code) continue;
    const section = headings.findLast(({ level }) => level <= 2);
    const titles = [block.title, ...tabs.slice(-8).reverse(), ...headings.map(({ text }) => text).reverse()];
    const { file, start } = placeIn(source, block.start, block.end);
    const own: LaunchContext = {
      names: titles.filter((text) => text !== "").map((text) => ({ kind: "title", text })),
      release: setup?.uncontested || setup?.section === section ? setup?.release : undefined,
      group: `${file}:${start}`,
    };
    const before = context.reading.launches.length;
    const isShortened = elision.test(code.text.text);
    reviseLaunches(
      context,
      () => context.read(code.language, code.text, within(launchContext, own)),
      // A container with no flags at all shows where they go.
      (launch) =>
        (isShortened || (code.language === "yaml" && launch.words.length === 0)) && !launch.unsent
          ? { ...launch, partial: launch.partial ?? "flags" }
          : launch,
    );
    const setsUp = code.language === "shell" && context.reading.launches.length === before;
    const found = setsUp ? (installedRelease(code.text) ?? pulledRelease(code.text)) : undefined;
    if (!found) continue;
    const uncontested = !setup || (setup.uncontested && setup.release.version === found.version);
    // The reader may well have set things up in some other way.
    setup = { release: { ...found, kind: found.kind === "exact" ? "hint" : found.kind }, section, uncontested };
  }
};

function readDirectives(source: Source, blocks: readonly Block[], { reading }: ReadContext): void {
  let waiting: { start: number; end: number }[] = [];
  let leading = true;
  for (const block of [...blocks, undefined]) {
    if (block?.kind === "comment") waiting.push(block);
    if (block && block.kind !== "fence") continue;
    const subject = block && originOf(source, block.start, block.end);
    for (const { start, end } of waiting) {
      reading.directives.push(...directivesIn({ origin: originOf(source, start, end), subject, leading }));
    }
    waiting = [];
    leading = false;
  }
}

/** Undefined for a fence that cannot hold anything of ours. */
function codeOf(
  source: Source,
  fence: Fence,
  { formats }: ReadContext,
): { language: Language; text: MappedText } | undefined {
  const written = source.text.slice(fence.lines[0]?.start ?? fence.close, fence.close);
  const isPlain = /^(?:|text|txt|plain|plaintext|none)$/.test(fence.tag);
  const tagged = formats.find(({ fenceTags }) => fenceTags?.test(fence.tag));
  if ((!tagged && !isPlain) || !concernsSglang(written, tagged)) return undefined;
  const text = fenceText(source, fence);
  const guessed = /^\s*(?:\$ )?(?:python|sglang|docker|cat)\b/.test(text.text) ? [] : inGuessOrder(formats);
  const language = (tagged ?? guessed.find(({ fenceContent }) => fenceContent?.test(text.text)))?.id ?? "shell";
  if (language !== "shell") return { language, text };
  const lines = commandLines(source.text, fence.lines);
  const commands = lines === fence.lines ? text : fenceText(source, fence, lines);
  return { language, text: withoutCapitals(withoutMentions(commands)) };
}

/** A launch between backticks is prose that a stray fence has taken in, and no command substitution. */
function withoutMentions(commands: MappedText): MappedText {
  if (!commands.text.includes("`")) return commands;
  return substitute(commands, /`[^`\n]*`/g, ([span], at) =>
    launchMarks.test(span) ? [unknownAt(at, "word")] : undefined,
  );
}

/** Documents write a value that is up to the reader in capitals: `--tp N`, `--port YOUR_PORT`, but not `EAGLE`. */
function withoutCapitals(commands: MappedText): MappedText {
  return substitute(commands, /(?<=\s--([\w-]{1,80})[ =])(?:[A-Z][A-Z_]*|x{2,})(?!\S)/g, ([value, flag = ""], at) => {
    const parts = value.toLowerCase().split("_");
    const isPlaceholder =
      /^(?:.|x+|your|my|num)$/.test(parts[0] ?? "") || parts.some((part) => flag.split("-").includes(part));
    return isPlaceholder ? [unknownAt(at, "word")] : undefined;
  });
}

export const markdown: Format<"markdown"> = {
  id: "markdown",
  title: "Markdown",
  read: readMarkdown,
  files: /\.(?:md|mdx|markdown)$/i,
  editorIds: ["markdown", "mdx"],
  editorExtensions: ["mdx"],
  fenceTags: /^(?:markdown|mdx?)$/,
  guessOrder: 2,
  comments: {
    write: (text, path) => (/\.mdx$/i.test(path) ? `{/* ${text} */}` : `<!-- ${text} -->`),
    preamble: /^---\r?\n[\s\S]*?\n---[ \t]*\r?\n/,
    hasFences: true,
  },
  completion: { forms: ["key", "word", "string"] },
};
