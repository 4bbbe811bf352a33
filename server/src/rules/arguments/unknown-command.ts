import type { Rule } from "../rule";

export const unknownCommand: Rule = {
  id: "unknown-command",
  category: "arguments",
  severity: "error",
  summary: "`sglang serve` on a release that does not have it.",
  example: {
    release: "0.5.4",
    bad: "sglang serve --model-path acme/small\n",
    good: "python3 -m sglang.launch_server --model-path acme/small\n",
  },
  check({ written, parser, catalogs, release }, { report }) {
    if (written.entry !== "serve" || parser.flags.traits.serve) return;
    const since = catalogs.server.file.parser.find((step) => step.set?.serve)?.from;
    const cause = since ? `sglang serve was added in SGLang ${since}` : `SGLang ${release.version} has no sglang serve`;
    report({ place: written.place, message: `${cause}. Use python3 -m sglang.launch_server.`, dependsOnRelease: true });
  },
};
