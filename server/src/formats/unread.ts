import type { UnreadLaunch } from "../launch/observation";
import { lineStart } from "../text/lines";
import { originOf, type Source } from "../text/source";
import { namesDiffusion } from "./commands/entry-points";
import { launchMarks } from "./nested";

const start =
  /(?<=-m["',\s]{1,40})(?:sglang(?:_router)?\.launch_(?:server|router)|dynamo\.sglang)\b(?!\.)|(?<![\w-])sglang["',\s]{1,40}serve\b/g;
const ownNames =
  "mem-fraction-static|chunked-prefill-size|max-(?:running-requests|total-tokens|prefill-tokens)|context-length|" +
  "enable-dp-attention|disable-radix-cache|schedule-conservativeness|disaggregation-transfer-backend|cuda-graph-max-bs|" +
  "speculative-(?:algorithm|num-steps|eagle-topk)|dist-init-addr|moe-a2a-backend";
const ownFlag = new RegExp(`--(?<![\\w-]--)(?:${ownNames})(?![\\w-])`, "g");
/** A trainer's flag as an attribute or a keyword, which a team's launcher turns back into one. */
const ownField = new RegExp(`sglang_(?<![\\w.]sglang_)(?:${ownNames.replaceAll("-", "_")})(?= ?= ?[\\d"'TF])`, "g");
/** SageMaker's image of SGLang makes a flag of each such variable. */
const flagVariable = /SM_SGLANG_\w+(?=["']?\]? ?[:=])/g;
const fewestFlags = 3;
const mostCandidates = 200;

/** What comes before, on its line, text that is shown, searched for or declared rather than run. */
const mention =
  /(?:^|\s)(?:#|\/\/|\/?\*|<!--|[-+]{3} )|`[^`]*$|\b(?:has|includes|index)\w*\(["']$|\b(?:echo|print\w*|log\w*|warn\w*|info|error|raise|throw|assert\w*|expect|p?grep|pkill|kill\w*|ps|sed|usage|help|example|description|message|title|note|add_argument|add_option)\b/i;

/** The same for a message whose strings go over several lines. */
const longMessage =
  /\b(?:raise|throw|assert|print|log\w*|warn\w*)\b[^\n]*\(\r?\n(?:[ \t]*f?["'`][^\n]*\n)*[ \t]*f?["'`][^\n]*$/;

/**
 * Where code that gave no launch plainly starts SGLang, or holds several flags that only SGLang has. It looks at the
 * text alone, so it errs towards silence.
 */
export function unreadLaunchIn(source: Source, path: string): UnreadLaunch | undefined {
  const { text } = source;
  const hasOnlyReturns = !text.includes("\n") && text.includes("\r");
  if (
    !/sglang/i.test(text) ||
    /change(?:log|s)|release[-_]?notes|(?:^|[/_.-])(?:logs?|tests?|spec|results?)[/_.]/i.test(path)
  )
    return undefined;
  let code: string | undefined;
  const inCode = (pattern: RegExp): RegExpExecArray[] => {
    const found: RegExpExecArray[] = [];
    // `matchAll` would copy the pattern for each file.
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match && found.length < mostCandidates; match = pattern.exec(text)) {
      found.push(match);
    }
    return found.filter(({ index }) => {
      code ??= withoutProse(hasOnlyReturns ? text.replaceAll("\r", "\n") : text);
      const before = code.slice(Math.max(lineStart(code, index), index - 300), index);
      // A sentence leads up to it.
      return (
        code[index] !== " " &&
        !mention.test(before) &&
        !longMessage.test(code.slice(Math.max(index - 600, 0), index)) &&
        !/(?:[A-Za-z]+[,:]? ){4}(?:\S*python[\d.]* -m )?\S*$/.test(before)
      );
    });
  };
  const isCommand = ({ index }: RegExpExecArray): boolean => {
    const rest = text.slice(index, index + 400);
    if (/^(?:sglang )?\S+ (?:\.\.\.|…)/.test(rest)) return false;
    // A plug-in's runtime has a parser of its own.
    if (/--model-type[\s="',]+(?!llm|auto)\w/.test(rest)) return false;
    return /^[^\r\n]*(?:[\r\n]+[^\r\n]*)?--(?!help|version)[a-z]/.test(rest) && !namesDiffusion(rest, path);
  };
  const hasFlags = text.includes("--");
  const starts = hasFlags && launchMarks.test(text) ? inCode(start) : [];
  const firstOfSeveral = (pattern: RegExp): RegExpExecArray | undefined => {
    const names = inCode(pattern);
    return new Set(names.map(([name]) => name)).size >= fewestFlags ? names[0] : undefined;
  };
  const found =
    starts.length > 0 || namesDiffusion("", path)
      ? starts.find(isCommand)
      : ((hasFlags ? firstOfSeveral(ownFlag) : undefined) ?? firstOfSeveral(ownField) ?? inCode(flagVariable)[0]);
  return (
    found && { kind: "unread-launch", at: originOf(source, found.index, found.index + found[0].length), hasOnlyReturns }
  );
}

/** Blanks fences, docstrings, block comments, and here-documents that are only printed. */
function withoutProse(text: string): string {
  const prose =
    /```[\s\S]*?```|^[ \t]*r?("""|''')[\s\S]*?(?:\1|$(?![\s\S]))|^[ \t]*\{?\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|^[ \t]*(?:cat|:) (?:>&2 )?<<-? ?["']?(\w+)["']?(?: >&2)?\n[\s\S]*?(?:^\s*\2$|$(?![\s\S]))/gm;
  return text.replace(prose, (found) => found.replace(/[^\n]+/g, (line) => " ".repeat(line.length)));
}
