import foreignFile from "../../../schemas/foreign-flags.json";
import successorsFile from "../../../schemas/successors.json";
import type { Catalog } from "./catalog";
import type { CatalogProgram } from "./format";

/** What takes the place of a flag. */
export interface Successor {
  /** All together. `--new` takes over the value, `--new=v` has its own, and `--new={--other}` has another flag's. */
  readonly use: readonly string[];
  readonly env?: readonly string[];
  readonly note?: string;
  /** No rewriting keeps the meaning; the note tells a person what to do. */
  readonly manual?: boolean;
}

export interface ChoiceSuccessor {
  readonly use?: string;
  readonly note?: string;
  readonly manual?: boolean;
}

export interface ModuleSuccessor {
  /** Another module. Its flags may differ, so a person makes the change. */
  readonly use?: string;
  readonly note: string;
}

type Table<Item> = Readonly<Record<string, Item | undefined>>;

interface Successors {
  readonly flags: Table<Successor>;
  readonly choices: Table<Table<ChoiceSuccessor>>;
  /** Values that change their name along with their flag. */
  readonly values: Table<Table<string>>;
}

const successors: Readonly<Record<CatalogProgram, Successors>> = successorsFile;

/** In the order in which they are searched. */
const foreignPrograms = { vllm: "vLLM", benchmark: "the benchmark client", "llama.cpp": "llama.cpp", tgi: "TGI" };
type ForeignProgram = keyof typeof foreignPrograms;
const foreign: Readonly<Record<ForeignProgram, Table<ChoiceSuccessor & Pick<ForeignFlag, "caution">>>> = foreignFile;

export interface ForeignFlag extends Successor {
  readonly of: ForeignProgram;
  /** That program, for a message. */
  readonly owner: string;
  /** For the title of the fix: what it leaves to be done. */
  readonly caution?: string;
}

function lookUp<Item>(table: Table<Item> | undefined, key: string): Item | undefined {
  return table && Object.hasOwn(table, key) ? table[key] : undefined;
}

/** The next step from a deprecated or removed option: by our table, or else as the last release that had it says. */
export function successorOf(catalog: Catalog, option: string, version: string): Successor | undefined {
  const flag =
    catalog.declaring(option, version) ?? catalog.declaring(option, catalog.releasesWith(option).at(-1) ?? "");
  const { flags } = successors[catalog.file.program];
  const known = lookUp(flags, option) ?? (flag && lookUp(flags, flag.name));
  if (known || !flag?.deprecated) return known;
  if (flag.replacement || flag.replacementEnv) return { use: flag.replacement ?? [], env: flag.replacementEnv };
  return flag.action === "deprecated_noop" ? { use: [] } : undefined;
}

export function successorOfChoice(program: CatalogProgram, flag: string, choice: string): ChoiceSuccessor | undefined {
  return lookUp(lookUp(successors[program].choices, flag), choice);
}

export function renamedValues(program: CatalogProgram, flag: string): Table<string> | undefined {
  return lookUp(successors[program].values, flag);
}

/** What to run in the place of a module that is gone. */
export function successorOfModule(name: string): ModuleSuccessor | undefined {
  return lookUp<ModuleSuccessor>(successorsFile.modules, name);
}

/** A flag of another program that people paste into launches. */
export function foreignFlag(option: string): ForeignFlag | undefined {
  for (const of of Object.keys(foreignPrograms) as ForeignProgram[]) {
    const known = lookUp(foreign[of], option);
    if (known) return { ...known, of, owner: foreignPrograms[of], use: known.use ? [known.use] : [] };
  }
  return undefined;
}
