import type { LaunchContext } from "../../launch/launch";
import { type Word, wordOf } from "../../launch/word";
import { parseYaml } from "../../syntax/yaml/parse";
import { entriesAt } from "../../syntax/yaml/tree";
import { nodeFragments } from "../yaml/words";
import { findOption } from "./option-values";

/** The variables that the options of `ray job submit` give to the job. */
export function rayContext(options: readonly Word[]): LaunchContext {
  const json = findOption(options, /^--runtime-env-json$/)?.value;
  const parsed = json && parseYaml(json);
  const root = parsed?.errors === 0 ? parsed.documents[0] : undefined;
  return {
    env: entriesAt(root, "env_vars").map(({ key, value }) => ({
      name: wordOf(nodeFragments(key)),
      value: wordOf(nodeFragments(value)),
    })),
  };
}
