import { shipped } from "../../server/src/catalog/catalog";
import { generated } from "./nestings";
import type { Random } from "./random";
import type { Input, Seeds } from "./seeds";

const tokens = [
  ...`"'\`\\$(){}[]<>|&;#*!~?:,=-_@%\t\n\r \u00a0\u2013\u201c\u2028\ufeff\u001bé😀`,
  ...["\\\n", "\\ \n", "\r\n", "$(", "${", "$X", '"$X"', "${X:-8}", '"${A[@]}"', "$((", "{1..3}", "$'\\n'", "<<E\n"],
  ...[
    "--",
    "&&",
    "; fi",
    "; done",
    "if ",
    ";;",
    "&a ",
    "*a",
    "<<: ",
    "- ",
    ": ",
    "? ",
    "!!str ",
    "|\n",
    ">-\n",
    "---\n",
  ],
  ...["```", "~~~", "{{ x }}", "{% if x %}", '"""', 'f"', "\\u00", "__proto__", "constructor", "\ud83d"],
  ...["# launchlint: disable=unknown-flag\n", "# launchlint: sglang=0.4.6\n", "# launchlint: scenario=low-latency\n"],
];
const values = [
  "0",
  "-1",
  "3",
  "8",
  "1e9",
  "1e999",
  "0.5",
  "nan",
  "true",
  "null",
  "~",
  '""',
  "[]",
  "{}",
  "0x10",
  "1_0",
];

type Mutation = (text: string, at: number, random: Random, seeds: Seeds) => string;

const spliced = (text: string, at: number, length: number, by = "") => text.slice(0, at) + by + text.slice(at + length);

/** Changes the first match at or after the offset. */
function near(pattern: RegExp, change: (found: string, random: Random, seeds: Seeds) => string): Mutation {
  return (text, at, random, seeds) => {
    pattern.lastIndex = at;
    const found = pattern.exec(text) ?? pattern.exec(text);
    return found ? spliced(text, found.index, found[0].length, change(found[0], random, seeds)) : text;
  };
}

const line = /^.+\n/gm;
const flagName = /(?<=--|^ +)[a-z]+(?:[-_][a-z]+)+/gm;

const mutations: Mutation[] = [
  (text, at) => text.slice(0, at),
  (text, at, random) => spliced(text, at, 1 + random.below(8)),
  (text, at, random) => spliced(text, at, 0, random.pick(tokens)),
  (text, at, random) => spliced(text, at, 1, random.pick(tokens)),
  (text, at, random) => spliced(text, at, 0, text.substr(random.below(text.length), random.below(60))),
  (text) => text.replace(/\r?\n/g, "\r\n"),
  (text) => text.trimEnd(),
  near(/ /g, (_, random) => random.pick([" \\\n", " \\\n\t", "\n", "  ", "=", "", ` ${random.pick(tokens)} `])),
  near(/\\\n/g, (_, random) => random.pick(["\n", "\\ \n", "\\\n\n", "\\ # note\n", "\\\n  # --tp 2 \\\n"])),
  near(line, () => ""),
  near(line, (found) => found + found),
  near(line, (found, random) => (random.oneIn(2) ? ` ${found}` : found.replace(/^ /, ""))),
  near(line, (found, random) => `${/^ */.exec(found)[0]}# note ${random.below(1000)}\n${found}`),
  near(line, (found, random) => `${found.trimEnd()} # note ${random.below(1000)}\n`),
  near(line, (found, random, { own }) => `${random.pick(random.pick(own).text.split("\n"))}\n${found}`),
  near(/(?<=[ =])[\w.]+(?=\s)/g, (_, random) => random.pick(values)),
  near(/(?<=\s)[\w./-]+(?=\s)/g, (found, random) => random.pick([`"${found}"`, `'${found}'`, `\${V:-${found}}`, ""])),
  near(flagName, (found, random) => random.pick([found.replaceAll("-", "_"), found.slice(0, -1), `${found}s`])),
  near(flagName, (_, random, { words }) => random.pick(random.pick(words).args)[0].slice(2)),
];

/** A seed of any kind with up to four mutations. Some have none, as fixes are judged on valid text. */
export function caseOf(seeds: Seeds, random: Random): Input {
  const files = seeds.real.length > 0 && random.oneIn(10) ? seeds.real : seeds.own;
  const seed = random.oneIn(2) ? generated(random.pick(seeds.words), random) : random.pick(files);
  let { text } = seed;
  for (let left = random.pick([0, 1, 1, 1, 2, 2, 4]); left > 0; left--) {
    text = random.pick(mutations)(text, random.below(text.length), random, seeds);
  }
  const release = random.oneIn(2) ? seed.release : random.pick([undefined, random.pick(shipped.server.versions)]);
  return { file: seed.file, beside: seed.beside, text, release };
}
