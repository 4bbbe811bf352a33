import { posix } from "node:path";
import { type MappedText, mappedText } from "../../text/source";
import type { ReadContext } from "../context";

/** Values that must not turn up in a preview or a report. */
const secret = /(?:^|_)(?:(?:API)?KEY|TOKEN|SECRET|PASS(?:WORD|WD)?|CREDENTIALS?|AUTH)(?:_|$)/i;

/** The plain values of the `.env` beside a Compose file. The caller's own variables beat them, so they are assumed. */
export function dotenvOf({ file, workspace }: ReadContext): (name: string) => MappedText | undefined {
  let values: Map<string, string | undefined> | undefined;
  return (name) => {
    values ??= valuesIn(workspace.read(posix.join(posix.dirname(file), ".env"))?.text ?? "");
    const text = secret.test(name) ? undefined : values.get(name);
    return text === undefined || text.includes("$") ? undefined : mappedText([{ text, doubt: "assumed" }]);
  };
}

function valuesIn(text: string): Map<string, string | undefined> {
  const lines = [...text.matchAll(/^(?:export +)?(\w+) *=(.*)/gm)];
  return new Map(
    lines.map(([, name = "", written = ""]) => {
      const [, double, single, bare] =
        /^(?:"([^"\\]*)"|'([^']*)'|([^"'].*?))(?:\s+#.*)?$/.exec(written.trim().slice(0, 2000)) ?? [];
      return [name, double ?? single ?? bare];
    }),
  );
}
