import type { Fix, Intent } from "../../fixes/intent";
import type { FlagUse } from "../../launch/binding";
import type { Word } from "../../launch/word";

/** For a switch that was given `true` or `false`, as part of its word or as the `strays` after it. */
export function switchValueFixes(argument: FlagUse, values: readonly Word[], strays: readonly Word[]): Fix[] {
  const text = values.length === 1 ? (values[0]?.text ?? "") : "";
  const whole = { ...argument, values };
  const dropValue: Intent =
    argument.word.site?.syntax === "pair" || strays.length === 0
      ? { kind: "replace", argument: whole, by: [[argument.spelling]] }
      : { kind: "replace-words", words: strays, by: [] };
  if (/^(?:true|yes|on|1)$/i.test(text))
    return [{ title: `Turn ${argument.spelling} on`, safe: false, intents: [dropValue] }];
  if (!/^(?:false|no|off|0|none)$/i.test(text)) return [];
  return [{ title: `Remove ${argument.spelling}`, safe: false, intents: [{ kind: "remove", argument: whole }] }];
}
