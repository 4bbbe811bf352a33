// The client imports this file, so it imports no reader.

/** How a format's files are told. Plain data, of which the client has a copy. */
export interface Signs {
  /** Matches the path. */
  readonly files: RegExp;
  /** What editors call it. */
  readonly editorIds: readonly string[];
  /** Extensions that the editor sends to the server, whatever it takes their language to be. */
  readonly editorExtensions?: readonly string[];
  readonly shebang?: RegExp;
  /** Text that makes a file worth parsing although it does not name SGLang. */
  readonly marks?: RegExp;
  /** Text that shows a file to be data. Where a format has this, SGLang's name is not enough, and only `marks` count. */
  readonly dataMarks?: RegExp;
}

/** Every file that can hold a launch or a launch-argument object has one of these; all others are never parsed. */
const marks = /sglang|server_args|router_args|ServerArgs|launchlint:/i;

export function concernsSglang(text: string, format?: Signs): boolean {
  if (format?.dataMarks) return format.marks?.test(text) === true && !format.dataMarks.test(text);
  return marks.test(text) || format?.marks?.test(text) === true;
}

/** By the file's name, else the editor's word for it, else its shebang. */
export function detect<F extends Signs>(among: readonly F[], path: string, text: string, editorId = ""): F | undefined {
  return (
    among.find(({ files }) => files.test(path)) ??
    among.find(({ editorIds }) => editorIds.includes(editorId)) ??
    among.find(({ shebang }) => shebang?.test(text))
  );
}
