import { BoundLaunch } from "../../server/src/launch/bound-launch";
import { Doubts } from "../../server/src/launch/doubts";
import type { Launch } from "../../server/src/launch/launch";
import { defaultOptions } from "../../server/src/launch/options";
import { emptyReading } from "../../server/src/launch/reading";
import { wordOf } from "../../server/src/launch/word";
import { runRules } from "../../server/src/rules/run-rules";
import { fragmentsAt, originOf, verbatim } from "../../server/src/text/source";

/** A launch of exactly these words, made without any reader. */
export function launchOf(argv: readonly string[], more: Partial<Launch> = {}): Launch {
  const source = { file: "/project/argv", text: argv.join(" ") };
  let start = 0;
  const words = argv.map((text) => {
    const word = wordOf(fragmentsAt(originOf(source, start, start + text.length), verbatim));
    start += text.length + 1;
    return word;
  });
  const place = { file: source.file, start: 0, end: 0 };
  return { entry: "launch_server", command: ["sglang"], place, extent: place, words, ...more };
}

export function checkLaunches(written: readonly Launch[], release: string) {
  const options = { ...defaultOptions, forcedRelease: release.replace(/^v/, "") };
  const doubts = new Doubts();
  const launches = written.map((launch) => new BoundLaunch(launch, [], options, doubts));
  return runRules({ file: "/project/argv", reading: emptyReading(), launches, options, doubts });
}
