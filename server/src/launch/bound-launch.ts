import type { Catalogs } from "../catalog/catalog";
import type { Flag, FlagSet } from "../catalog/flag-set";
import { formerNames } from "../catalog/former-names";
import type { VariableCatalog } from "../catalog/variables";
import { rankOf } from "../catalog/versions";
import { contains, type Place, placeKey } from "../text/place";
import { bind, type Extras } from "./bind";
import { type Argument, type Binding, wordOfFault } from "./binding";
import { catalogGapAt } from "./catalog-gaps";
import { chooseRelease } from "./choose-release";
import type { Directive } from "./directive";
import { Doubts } from "./doubts";
import { type Parser, parserFor } from "./entry-options";
import { exposedWords } from "./exposed-words";
import { FlagValues } from "./flag-values";
import { flagElsewhere } from "./former-flags";
import { type Launch, type Program, programOf, type Role, type Variable } from "./launch";
import { type CheckOptions, matchesAny } from "./options";
import type { Release } from "./release";
import { mayAbbreviate } from "./trainer";
import type { Word } from "./word";

/** A launch with its release chosen and its words assigned to flags: what rules and features work on. */
export class BoundLaunch {
  readonly program: Program;
  readonly release: Release;
  /** The place of its release in the order of all, which every constraint asks for. */
  readonly rank: number;
  readonly catalogs: Catalogs;
  readonly variableCatalog: VariableCatalog;
  readonly parser: Parser;
  /** The whole of argv, with the words of a `--config` file first. */
  readonly words: readonly Word[];
  readonly refusedKeys: readonly Word[];
  readonly binding: Binding;
  /** Whether flags may come from somewhere that was not read. */
  readonly incomplete: boolean;
  /** The router's flags for a router, and otherwise the server's. */
  readonly flags: FlagValues;
  /** The directives that cover it, outermost first. */
  readonly directives: readonly Directive[];
  private readonly attempt: Attempt;
  private byName: Map<string, Variable> | undefined = undefined;
  private routerValues: FlagValues | undefined;
  private readonly derivations = new Map<object, unknown>();

  constructor(
    readonly written: Launch,
    directives: readonly Directive[],
    readonly options: CheckOptions,
    /** Shared by the launches of a file, as a rule may compare them. */
    readonly doubts: Doubts = new Doubts(),
    /** The launch before it in the file, which may have the very same words and another environment. */
    previous?: BoundLaunch,
    private readonly hasLostFlags = false,
  ) {
    this.program = programOf(written.entry);
    this.directives = directives.filter(({ covers }) => covers && this.isInside(covers));
    const { release, catalogs, variables } = chooseRelease(written.release, this.directive("sglang"), options, written);
    const best =
      previous && (previous.written === written || previous.bindsAs(written))
        ? previous.attempt
        : bindAtBestRelease(written, release, catalogs, extrasOf(options));
    this.attempt = best;
    this.release = best.version === release.version ? release : { ...release, version: best.version };
    this.rank = rankOf(best.version);
    this.catalogs = catalogs;
    this.variableCatalog = variables;
    this.parser = best.parser;
    this.words = best.words;
    this.refusedKeys = best.refusedKeys;
    this.binding = best.binding;
    if (written.unfollowed) for (const word of exposedWords(written, this.binding, doubts)) doubts.expose(word);
    const hasUnreadConfig = !written.config && written.words.some(({ text }) => text === "--config");
    const hasDynamoConfig = this.binding.uses.some(({ flag }) => flag.name === "--disagg-config");
    this.incomplete = written.partial !== undefined || hasUnreadConfig || hasDynamoConfig || hasLostFlags;
    this.flags = this.valuesOf(this.parser.flags, this.program === "router" ? "router" : "server");
  }

  /** The flags of the router that this launch starts, alone or beside its servers. */
  get routerFlags(): FlagValues | undefined {
    if (this.program === "router") return this.flags;
    if (this.written.entry !== "trainer" && this.written.entry !== "router-and-servers") return undefined;
    this.routerValues ??= this.valuesOf(parserFor("router", this.catalogs, this.release.version).flags, "router");
    return this.routerValues;
  }

  /** Undefined for a router, and where the mode is unknown. */
  get role(): Role | undefined {
    if (this.program === "router") return undefined;
    const mode = this.flags.use("--disaggregation-mode");
    if (!mode) return this.written.role ?? (this.written.partial || this.hasLostFlags ? undefined : "aggregated");
    if (mode.value === "prefill" || mode.value === "decode") return mode.value;
    return mode.value === undefined || mode.value === "encode" ? this.written.role : "aggregated";
  }

  /** The same launch, given that a fault of syntax keeps some of its flags from the parser. */
  withLostFlags(): BoundLaunch {
    return new BoundLaunch(this.written, this.directives, this.options, this.doubts, this, true);
  }

  /** Notes any doubt about a word that was not read through `flags`. */
  restOn(word: Word): void {
    this.doubts.noteWord(word, this.written.unfollowed);
  }

  /** The release that a finding about these words has to assume, if it has to assume one. */
  assumptionAbout(words: readonly Word[]): Pick<Release, "version" | "evidence"> | undefined {
    return this.release.exact
      ? catalogGapAt(this.binding, this.program, this.catalogs, this.release, words)
      : this.release;
  }

  /** One of a trainer's own flags, such as `--hf-checkpoint`. */
  trainerArgument(spelling: string): Argument | undefined {
    return this.binding.foreign.findLast((argument) => argument.spelling === spelling);
  }

  /** The innermost directive of a name. */
  directive(name: string): Directive | undefined {
    return this.directives.findLast((directive) => directive.name === name);
  }

  /** The assignment that the program sees. */
  variable(name: string): Variable | undefined {
    const variable = this.variablesByName().get(name);
    if (variable) this.restOn(variable.value);
    return variable;
  }

  /** Each variable once, with the value that the program sees. */
  variables(): Variable[] {
    return [...this.variablesByName().values()];
  }

  /**
   * Works something out once for this launch, and keeps it under `key`. In a WeakMap, a result that refers to its launch
   * would take each analysis through the young generation's collections and into the old one.
   */
  derived<Result extends object>(derive: (launch: BoundLaunch) => Result, key: object = derive): Result {
    let result = this.derivations.get(key) as Result | undefined;
    if (!result) {
      result = derive(this);
      this.derivations.set(key, result);
    }
    return result;
  }

  private valuesOf(flags: FlagSet, owner: "router" | "server"): FlagValues {
    const former = formerNames(this.catalogs[owner], flags);
    return new FlagValues(flags, former, this.binding, owner, this.incomplete, this.doubts, this.written);
  }

  private bindsAs({ words, entry, release, config, extent }: Launch): boolean {
    const own = this.written;
    const isSameCommand = own.words === words && own.entry === entry && placeKey(own.extent) === placeKey(extent);
    return isSameCommand && own.release === release && !own.config && !config;
  }

  private variablesByName(): ReadonlyMap<string, Variable> {
    this.byName ??= new Map(this.written.env?.map((variable) => [variable.name.text, variable]));
    return this.byName;
  }

  private isInside(place: Place): boolean {
    return contains(place, this.written.place) || contains(place, this.written.extent);
  }
}

function extrasOf({ extraFlags, extraChoices }: CheckOptions): Extras {
  return {
    isFlag: (spelling) => matchesAny(spelling, extraFlags),
    isChoice: (flag, value) => flag.options.some((option) => extraChoices[option]?.includes(value)),
  };
}

interface Attempt {
  readonly version: string;
  readonly parser: Parser;
  readonly words: readonly Word[];
  readonly refusedKeys: readonly Word[];
  readonly binding: Binding;
}

/** A build between releases is read as the neighbour that fits best, and keeps only the faults that all of them see. */
function bindAtBestRelease(launch: Launch, release: Release, catalogs: Catalogs, extras: Extras): Attempt {
  const attempt = (version: string): Attempt => {
    const usual = parserFor(launch.entry, catalogs, version);
    const abbreviates = launch.entry === "trainer" && mayAbbreviate(launch.words);
    const parser = abbreviates ? { ...usual, options: usual.options.abbreviating() } : usual;
    const knownElsewhere = (spelling: string): Flag | undefined => flagElsewhere(spelling, parser, catalogs, version);
    const config = launch.config?.(parser.flags);
    const words = config ? [...config.words, ...launch.words] : launch.words;
    const binding = bind(words, parser, { ...extras, knownElsewhere });
    return { version, parser, words, refusedKeys: config?.refusedKeys ?? [], binding };
  };
  const first = attempt(release.version);
  if (first.binding.faults.length === 0 || release.alternatives.length === 0) return first;
  const attempts = [first, ...release.alternatives.map(attempt)];
  const best = attempts.reduce((a, b) => (b.binding.faults.length < a.binding.faults.length ? b : a));
  const faults = best.binding.faults.filter((fault) =>
    attempts.every(({ binding }) =>
      binding.faults.some((other) => wordOfFault(other)?.text === wordOfFault(fault)?.text),
    ),
  );
  return { ...best, binding: { ...best.binding, faults } };
}
