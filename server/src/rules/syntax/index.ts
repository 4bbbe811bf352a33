import type { Rule } from "../rule";
import { brokenContinuation } from "./broken-continuation";
import { joinedArguments } from "./joined-arguments";
import { pastedCharacter } from "./pasted-character";
import { shellQuoting } from "./shell-quoting";
import { unquotedItem } from "./unquoted-item";
import { unreadLaunch } from "./unread-launch";

/** Where two of them would explain the same word, the earlier one does. */
export const syntaxRules: readonly Rule[] = [
  brokenContinuation,
  pastedCharacter,
  shellQuoting,
  joinedArguments,
  unquotedItem,
  unreadLaunch,
];
