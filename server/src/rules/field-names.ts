import { destOf, fieldOptionOf } from "../catalog/flag-set";
import type { BoundLaunch } from "../launch/bound-launch";

/** Text about a launch that is written as keywords, with each flag called by its field's name. */
export function withFieldNames(text: string, launch: BoundLaunch | undefined): string {
  if (!launch?.written.builder || !launch.written.words.some(({ isField }) => isField)) return text;
  return text.replace(/(?<![\w-])--[a-z][a-z\d-]*/g, (spelling) => {
    const flag = launch.parser.options.resolve(spelling)?.flag;
    return flag ? destOf(fieldOptionOf(flag)) : spelling;
  });
}
