import type { Completion } from "./features/completion/suggestion";
import type { Hover } from "./features/hover";
import type { UpgradeGoal } from "./features/upgrade/pins";
import type { OfferedFix } from "./fixes/change";
import type { CheckOptions } from "./launch/options";
import { actionsOf, type FindingAction, flagPerLineEdits, safeEdits } from "./project/actions";
import { type Analysis, analysisPastSizeLimit, analyze, type Document } from "./project/analysis";
import { completionIn } from "./project/completing";
import { pinningEdits } from "./project/directing";
import { type FileHost, withTexts } from "./project/file-host";
import { type FixOutcome, fixAll, verifiedEdits } from "./project/fixing";
import { hoverIn } from "./project/hovering";
import { ownedAlternatives } from "./project/shared-text";
import { planUpgrade, type UpgradePlan } from "./project/upgrading";
import type { Finding } from "./rules/finding";
import type { TextEdit } from "./text/edits";

/** Analyses, fixes and upgrades for the language server and the command line, so that both agree. It does no I/O of its own. */
export class Service {
  private readonly host: FileHost;

  constructor(
    host: FileHost,
    private readonly optionsFor: (path: string) => CheckOptions,
  ) {
    this.host = {
      ...withTexts(host, () => undefined),
      optionsFor,
      get loaders() {
        return host.loaders;
      },
    };
  }

  analyze(document: Document): Analysis {
    return analyze(document, this.optionsFor(document.path), this.host);
  }

  /** For a file that is too big, of which the document need hold only the start. */
  analyzeOversized(document: Document): Analysis {
    return analysisPastSizeLimit(document, this.optionsFor(document.path));
  }

  /** The fixes of a finding that can be written in its format. Cheap: the result is not read again. */
  fixesOf(analysis: Analysis, finding: Finding): OfferedFix[] {
    return finding.fixes.filter((fix) => ownedAlternatives(analysis, fix.changes).length > 0);
  }

  /** The edits of a fix, once a second reading has shown that they change what was meant and nothing else. */
  editsOf(analysis: Analysis, fix: OfferedFix): TextEdit[] | undefined {
    return verifiedEdits(analysis, fix, this.host);
  }

  /** Applies the first eligible fix of each finding, until none is left. */
  fixAll(analysis: Analysis, eligible: (fix: OfferedFix, finding: Finding) => boolean): FixOutcome {
    return fixAll(analysis, eligible, this.host);
  }

  /** What a release would do to a file, and the file's text for that release. Nothing is written. */
  planUpgrade(analysis: Analysis, goal: UpgradeGoal): UpgradePlan {
    return planUpgrade(analysis, goal, this.host);
  }

  /** A finding's verified fixes, and then the comments that disable it. */
  actionsOf(analysis: Analysis, finding: Finding): readonly FindingAction[] {
    return actionsOf(analysis, finding, this.host);
  }

  /** All safe fixes of one file, given the analyses that read it, its own last. */
  safeEdits(readers: readonly Analysis[], file: string): { analysis: Analysis; edits: TextEdit[] } | undefined {
    return safeEdits(readers, file, this.host);
  }

  /** For the launch at an offset. Undefined if it is laid out so already, or its format has no such layout. */
  flagPerLineEdits(analysis: Analysis, offset: number): TextEdit[] | undefined {
    return flagPerLineEdits(analysis, offset, this.host);
  }

  pinningEdits(analysis: Analysis, version: string): TextEdit[] | undefined {
    return pinningEdits(analysis, version, this.host);
  }

  /** `file` is the analysed one, or one that it reads. */
  hoverAt(analysis: Analysis, file: string, offset: number): Hover | undefined {
    return hoverIn(analysis, file, offset, this.host);
  }

  /** `trigger` is the character whose typing made the editor ask, if the user did not. */
  completionAt(readers: readonly Analysis[], file: string, offset: number, trigger?: string): Completion | undefined {
    return completionIn(readers, file, offset, trigger, this.host);
  }
}
