import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultOptions } from "../../server/src/launch/options";
import { memoryHost } from "../../server/src/project/memory-host";
import { allRules } from "../../server/src/rules/registry";
import { Service } from "../../server/src/service";
import { faultyProjects } from "../judges/bash/errors";
import { fixableProjects } from "../judges/bash/fixes";

interface Subject {
  files: Readonly<Record<string, string>>;
  file: string;
  release?: string;
}

const examples = allRules.flatMap(({ example: { file = "serve.sh", release, bad, good, beside } }): Subject[] =>
  [bad, good].map((text) => ({ files: { ...beside, [file]: text }, file, release })),
);
const scripts = fc
  .sample(fc.oneof(faultyProjects, fixableProjects), { seed: 1, numRuns: 300 })
  .map((files): Subject => ({ files, file: "run.sh" }));

function findingsOf({ files, file, release }: Subject, root = "/project") {
  const service = new Service(memoryHost(root, files), () => ({ ...defaultOptions, forcedRelease: release }));
  const analysis = service.analyze({ path: `${root}/${file}`, text: files[file] });
  return analysis.findings.map(({ rule, severity, message, place }) => {
    const text = analysis.files.get(place.file)?.text.slice(place.start, place.end);
    return `${severity} ${rule} «${text}» ${message.replace(/\bline \d+/gi, "line")}`;
  });
}

/** A blank line follows each comment, since one that stands right above a setting is taken to explain it. */
const filler = fc.oneof(
  fc.constantFrom("", "\n", "# a note\n\n", '# it\'s $HOME, (or `not`) "so"\n\n'),
  fc.integer({ min: 20, max: 200 }).map((lines) => `${"# what is written here says nothing at all\n".repeat(lines)}\n`),
);

/** Where a comment changes nothing: not in a continued command, an open quote or a block of text. */
function withFillers(name: string, text: string, fillers: readonly string[]): string {
  const isFragile = /\.(?:md|txt)$/.test(name) || /[|>]-?\n|\\.*\n[^\\]*\n\s+--|"""|\r/.test(text);
  const lines = text.split(/(?<=\n)/);
  return lines
    .map((line, index) => {
      const before = lines.slice(0, index).join("");
      const isOpen =
        /(?:\\|^ *#(?!!|\s*launchlint:)).*\n(?!.)/m.test(lines[index - 1] ?? "") ||
        before.split('"').length % 2 === 0 ||
        /^\s*(?:#|--)/.test(line);
      return isOpen || (isFragile && (index > 0 || name.endsWith(".md")))
        ? line
        : fillers[index % fillers.length] + line;
    })
    .join("");
}

test("findings do not change with comments and blank lines", () => {
  const subjects = [...examples, ...scripts];
  const fillers = fc.sample(fc.array(filler, { minLength: 2, maxLength: 5 }), { seed: 1, numRuns: subjects.length });
  let changed = 0;
  for (const [index, subject] of subjects.entries()) {
    const entries = Object.entries(subject.files).map(([name, text]) => [
      name,
      withFillers(name, text, fillers[index]),
    ]);
    const files = Object.fromEntries(entries);
    if (files[subject.file] !== subject.files[subject.file]) changed++;
    expect(findingsOf({ ...subject, files }), subject.files[subject.file]).toEqual(findingsOf(subject));
  }
  expect(changed).toBeGreaterThan(subjects.length / 2);
});

test.each([
  "/home/amd/rocm-mi300x",
  "/srv/low-latency/h200",
  "/diffusion/multimodal_gen/npu/DeepSeek-R1",
  "/a b/sglang/python/sglang",
])("findings are the same in a checkout at %s", (root) => {
  for (const subject of [...examples, ...scripts]) {
    expect(findingsOf(subject, root), subject.files[subject.file]).toEqual(findingsOf(subject));
  }
});
