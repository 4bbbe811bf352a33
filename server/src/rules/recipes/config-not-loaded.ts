import type { Fix } from "../../fixes/intent";
import { wordsOf } from "../../launch/binding";
import { placeOfWord } from "../../launch/word";
import type { Rule } from "../rule";

export const configNotLoaded: Rule = {
  id: "config-not-loaded",
  category: "ineffective",
  severity: "warning",
  summary: "A `--config` file that SGLang accepts and never reads.",
  details:
    "SGLang merges the file only when it finds the exact word `--config` followed by the path. `--config=FILE` and " +
    "abbreviations pass the parser, and the server starts without the file's settings. The fix writes the two words.",
  example: {
    bad: "python3 -m sglang.launch_server --model-path acme/small --config=server.yaml\n",
    good: "python3 -m sglang.launch_server --model-path acme/small --config server.yaml\n",
  },
  check(launch, { report }) {
    if (launch.program !== "server" || launch.written.entry === "dynamo") return;
    for (const argument of launch.binding.uses) {
      const { flag, word, spelling, inline, values } = argument;
      const [path] = values;
      if (flag.name !== "--config" || word.text === "--config" || !path) continue;
      const fixes: Fix[] = [];
      const equals = { source: word, start: spelling.length, end: spelling.length + 1 };
      const title = "Write --config and the path as two words";
      if (!inline) fixes.push({ title, safe: false, intents: [{ kind: "rename", argument, to: "--config" }] });
      else if (path.doubt) fixes.push({ title, safe: false, intents: [{ kind: "edit", at: equals, text: " " }] });
      else
        fixes.push({
          title,
          safe: false,
          intents: [{ kind: "replace-words", words: wordsOf(argument), by: ["--config", path.text] }],
        });
      report({
        place: placeOfWord(word),
        message: `The file is only read after the exact word --config, so this starts without its settings. ${title}.`,
        fixes,
      });
    }
  },
};
