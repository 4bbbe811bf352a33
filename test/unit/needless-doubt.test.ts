import { expect, test } from "vitest";
import { shipped } from "../../server/src/catalog/catalog";
import { allRules } from "../../server/src/rules/registry";
import { check, open } from "../support/project";

const serve = (flags) => `python3 -m sglang.launch_server --model-path acme/m ${flags}\n`;

test.each([
  ["«--enable-ep-moe»", "unknown-flag"],
  ["--tp ${TP:-8} «--enable-ep-moe»", "unknown-flag"],
  ["--tp 8 «--enable-ep-moe» $EXTRA", "unknown-flag"],
  ["--tp ${TP:-8} «--enable-expert-parallel»", "unknown-flag"],
  ["--tp ${TP:-8} «--enable-eplb»", "eplb-needs-expert-parallelism"],
])("%s is an error, whatever its fix would read", (flags, rule) => {
  check(serve(flags), { release: "0.5.18", findings: [`${rule}:error`] });
});

const bystanders = [
  "--tp-size 8",
  "--dp-size 1",
  "--page-size 1",
  "--attention-backend fa3",
  "--kv-cache-dtype auto",
  "--max-running-requests 64",
  "--speculative-num-steps 3",
  "--speculative-num-draft-tokens 4",
];
const scripts = allRules.filter(
  ({ category, example }) => category === "startup" && !example.file && example.bad.includes(" \\\n  --model-path"),
);

/** These examples fail for two reasons, and the one that is reported does need the value. */
const restsOnFirstReason = { "moe-dp-size-layout": ["--tp 8"] };

// The finding is there whatever the value is, so a default that the caller may replace is no reason to doubt it.
test.each(scripts.map(({ id, example }) => [id, example]))(
  "%s ignores the defaults of what it does not need",
  (id, example) => {
    const given = { release: example.release ?? shipped.server.newest };
    const severity = (text) => open(text, given).findings.find(({ rule }) => rule === id)?.severity;
    const added = bystanders.filter((flag) => !example.bad.includes(flag.split(" ")[0].replace("-size", "")));
    const own = example.bad.match(/--[\w-]+ [^\s\\]+/g) ?? [];
    const cases = [
      ...own.map((flag) => [example.bad, flag]),
      ...added.map((flag) => [`${example.bad.trimEnd()} ${flag}\n`, flag]),
    ];
    const lowered = cases.flatMap(([text, flag]) => {
      const [name, value] = flag.split(" ");
      const withValue = (word) => severity(text.replace(flag, () => `${name} ${word}`));
      return withValue('"$V"') === "error" && withValue(value) === "error" && withValue(`\${V:-${value}}`) !== "error"
        ? flag
        : [];
    });
    expect(lowered).toEqual(restsOnFirstReason[id] ?? []);
  },
);
