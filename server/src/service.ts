import type { OfferedFix } from "./fixes/change";
import type { Options } from "./launch/options";
import { type Analysis, analyze, type Document } from "./project/analysis";
import type { FileHost } from "./project/file-host";
import { type FixOutcome, fixAll, verifiedEdits, writableFixes } from "./project/fixing";
import type { Finding } from "./rules/finding";
import type { TextEdit } from "./text/edits";

/** What the language server and the command line call, so that both always agree. It does no I/O of its own. */
export class Service {
  constructor(
    private readonly host: FileHost,
    private readonly optionsFor: (path: string) => Options,
  ) {}

  analyze(document: Document): Analysis {
    return analyze(document, this.optionsFor(document.path), this.host);
  }

  /** The fixes of a finding that can be written in its format. Cheap: the result is not read again. */
  fixesOf(analysis: Analysis, finding: Finding): OfferedFix[] {
    return writableFixes(analysis, finding);
  }

  /** The edits of a fix, once a second reading has shown that they change what was meant and nothing else. */
  editsOf(analysis: Analysis, fix: OfferedFix): TextEdit[] | undefined {
    return verifiedEdits(analysis, fix, this.host);
  }

  /** Applies the first eligible fix of each finding, until none is left. */
  fixAll(analysis: Analysis, eligible: (fix: OfferedFix, finding: Finding) => boolean): FixOutcome {
    return fixAll(analysis, eligible, this.host);
  }
}
