import { type LaunchContext, type Variable, within } from "../../launch/launch";
import type { Word } from "../../launch/word";
import { isUnknown, originOf } from "../../text/source";
import { releaseRunWith } from "../releases/pip-install";
import { type GivenOption, itemsOf, lengthOf, optionsAt, variableIn, variableOfPair } from "./option-values";
import { rayContext } from "./ray";
import { remoteResources, slurmContext } from "./slurm";

/** Always, or with one of these options. Where its value decides, an option is matched as `name=value`. */
type When = true | RegExp;

/** A program that runs the command after its own words, and leaves that command's words alone. */
interface Wrapper {
  readonly names: RegExp;
  /** Its options that take a value. Without it, any may. */
  readonly valued?: RegExp;
  /** Its options that take a key and a value, as two words or as `key=value`. */
  readonly paired?: RegExp;
  /** Long options that it takes with one dash. */
  readonly oneDash?: RegExp;
  /** How many words that are not options come before the command: a subcommand, a duration, an image. */
  readonly operands?: number;
  /** Options that stand in for an operand. */
  readonly givesOperand?: RegExp;
  /** Subcommands that have subcommands of their own, and so do not count as an operand. */
  readonly groups?: RegExp;
  /** Options with which the command's first word is a Python module. */
  readonly runsModule?: RegExp;
  /** The caller's variables do not get through… */
  readonly clears?: When;
  /** …but for those that these options list. Without a list they keep all. */
  readonly keeps?: RegExp;
  /** Options that give one variable, whose value may hold commas. */
  readonly sets?: RegExp;
  /** Options that give `NAME=value`, or several with commas between them. */
  readonly setsList?: RegExp;
  readonly unsets?: RegExp;
  /** The caller's variables that it may give other values. */
  readonly overwrites?: RegExp;
  /** The command gets variables that the file does not show. */
  readonly addsEnv?: When;
  /** The command runs in another folder or in a container. */
  readonly moves?: When;
  /** The command runs on another host, with other GPUs. */
  readonly isRemote?: When;
  /** What it replaces in the command's words. */
  readonly slots?: (options: readonly GivenOption[]) => RegExp | undefined;
  /** What else its words say. */
  readonly reads?: (words: readonly Word[]) => LaunchContext;
}

const none = /^$/;
const deviceLists = /^(?:CUDA|ROCR)_VISIBLE_DEVICES$/;
const login = /^(?:-|-l|--login)$/;
const parallelHosts = /^(?:-S|--(?:sshlogin(?:file)?|slf))$/;

const uvValued =
  /^(?!-[Umnqsv]$|--(?:all-\w+|module|(?:gui-)?script|compile-bytecode|(?:no-)?managed-python|system-certs|native-tls|preview|lfs|no-(?:python-downloads|dev|sync|project|cache|config|editable|index|sources|progress|env-file|default-groups|build(?:-isolation)?|binary)|only-dev|exact|isolated|active|locked|frozen|upgrade|reinstall|refresh|offline|quiet|verbose)$)/;

const slurm = {
  valued:
    /^(?!-[EHIKkOQXZlsuv]$|--(?:contiguous|disable-status|exact|exclusive|label|overcommit|overlap|oversubscribe|preserve-env|pty|quiet|spread-job|unbuffered|verbose|kill-on-bad-exit|parsable|bcast|compress|get-user-env|hold|immediate|multi-prog|nice|propagate|quit-on-interrupt|reboot|requeue|resv-ports|send-libs|use-min-nodes|x11|no-[\w-]+|container-(?:writable|readonly|remap-root|mount-home|entrypoint(?:-log)?))$)/,
  clears: /^--export$/,
  keeps: /^--export$/,
  setsList: /^--export$/,
  addsEnv: /^--(?:export-file|get-user-env)$/,
  overwrites: deviceLists,
  moves: /^(?:-D|--chdir|--container(?:-image|-name)?)$/,
} as const;

const wrappers: readonly Wrapper[] = [
  // `$` and `>` are prompts, in a document.
  { names: /^(?:nohup|setsid|command|[$>])$/, valued: none },
  { names: /^exec$/, valued: /^-a$/, clears: /^-c$/ },
  { names: /^time$/, valued: /^(?:-[fo]|--format|--output)$/ },
  { names: /^timeout$/, valued: /^(?:-[ks]|--kill-after|--signal)$/, operands: 1 },
  { names: /^taskset$/, valued: none, operands: 1 },
  { names: /^chrt$/, valued: /^(?:-[DPT]|--sched-(?:deadline|period|runtime))$/, operands: 1 },
  { names: /^flock$/, valued: /^(?:-[cwE]|--(?:command|wait|timeout|conflict-exit-code))$/, operands: 1 },
  { names: /^(?:nice|ionice)$/, valued: /^(?:-[cn]|--(?:adjustment|class(?:data)?))$/ },
  { names: /^(?:stdbuf|prlimit|script)$/ },
  { names: /^numactl$/, valued: /^(?!-[abl]$|--(?:all|balancing|localalloc)$)/ },
  {
    names: /^ncu$/,
    valued:
      /^(?!-f$|--(?:force-overwrite|nvtx|call-stack|csv|quiet|verbose|forward-signals|null-stdin|disable-(?:profiler-start-stop|extra-suffixes))$)/,
  },
  {
    names: /^nsys$/,
    operands: 1,
    clears: /^(?:-n|--inherit-environment)=false$/,
    setsList: /^(?:-e|--env-var)$/,
    addsEnv: /^--command-file$/,
  },
  {
    names: /^env$/,
    valued: /^(?:-[uCS]|--(?:unset|chdir|split-string))$/,
    clears: /^(?:-|-i|--ignore-environment)$/,
    unsets: /^(?:-u|--unset)$/,
    moves: /^(?:-C|--chdir)$/,
  },
  {
    names: /^sudo$/,
    valued:
      /^(?:-[aCcDghpRrTtUu]|--(?:auth-type|chdir|chroot|close-from|command-timeout|group|host|login-class|prompt|role|type|(?:other-)?user))$/,
    clears: true,
    keeps: /^(?:-E|--preserve-env)$/,
    moves: /^(?:-[DRi]|--(?:chdir|chroot|login))$/,
  },
  {
    names: /^(?:su|runuser)$/,
    valued: /^(?:-[cgGsuw]|--(?:(?:session-)?command|(?:supp-)?group|shell|user|whitelist-environment))$/,
    operands: 1,
    givesOperand: /^(?:-u|--user)$/,
    clears: login,
    keeps: /^(?:-w|--whitelist-environment)$/,
    moves: login,
  },
  {
    names: /^uv$/,
    valued: uvValued,
    operands: 1,
    groups: /^tool$/,
    runsModule: /^(?:-m|--module)$/,
    addsEnv: /^--env-file$/,
    moves: /^--directory$/,
    reads: requirements,
  },
  { names: /^uvx$/, valued: uvValued, addsEnv: /^--env-file$/, moves: /^--directory$/, reads: requirements },
  {
    names: /^(?:conda|(?:micro)?mamba)$/,
    valued: /^(?!-[dsv]$|--(?:no-capture-output|live-stream|dev|debug-wrapper-scripts|verbose|detach|clean-env)$)/,
    operands: 1,
    clears: /^--clean-env$/,
    keeps: /^(?:-e|--env)$/,
    sets: /^(?:-e|--env)$/,
    moves: /^--cwd$/,
  },
  { names: /^poetry$/, valued: /^(?:-[CP]|--directory|--project)$/, operands: 1, moves: /^(?:-C|--directory)$/ },
  { names: /^xargs$/, valued: /^(?:-[adEILnPs]|--(?:arg-file|delimiter|max-(?:args|procs|chars)))$/, slots: xargsSlot },
  {
    names: /^parallel$/,
    clears: parallelHosts,
    keeps: /^--env$/,
    moves: /^--(?:workdir|wd)$/,
    isRemote: parallelHosts,
    slots: (options) => xargsSlot(options) ?? /\{[\w#%./]*\}/g,
  },
  // A pane has the variables and the folder of a server that may have run for long.
  {
    names: /^tmux$/,
    valued: /^(?!-[ADEPXabdk]$)/,
    operands: 1,
    sets: /^-e$/,
    overwrites: deviceLists,
    addsEnv: true,
    moves: true,
  },
  { names: /^srun$/, ...slurm, reads: slurmContext },
  { names: /^sbatch$/, ...slurm, reads: (words) => ({ ...slurmContext(words), sbatchOptions: words }) },
  // Open MPI and MPICH share the names. `-x` and `--mca` are Open MPI's, and `-env…` and `-genv…` are MPICH's.
  {
    names: /^mpi(?:run|exec)$/,
    valued:
      /^(?!-[dqsv]$|--?(?:allow-run-as-root|(?:no)?oversubscribe|(?:tag|timestamp)-output|merge-stderr-to-stdout|report-bindings|display-(?:map|allocation)|use-hwthread-cpus|pernode|by(?:core|node|slot)|bind-to-(?:core|socket)|nolocal|noprefix|quiet|verbose|g?env(?:all|none))$)/,
    paired: /^(?:--?g?mca|-g?env)$/,
    oneDash: /^-[a-z][\w-]+$/,
    clears: /^-g?env(?:none|list)$/,
    keeps: /^-g?envlist$/,
    sets: /^(?:-x|-g?env)$/,
    // On other hosts the command starts with the variables of a shell there.
    addsEnv: /^(?:-[Hf]|--?(?:hosts?|hostfile|machinefile))$/,
    moves: /^--?wd(?:ir)?$/,
  },
  {
    names: /^(?:apptainer|singularity)$/,
    valued:
      /^(?!-[cCdefinpqsuvw]$|--(?:debug|quiet|silent|verbose|nocolor|no-?https|docker-login|nv(?:ccli)?|rocm|intel-hpu|cleanenv|compat(?:32)?|contain(?:all)?|fakeroot|writable(?:-tmpfs)?|no-(?:home|init|nv|rocm|pid|privs|umask|eval)|pid|ipc|net|uts|userns|sharens|keep-privs|allow-setuid|disable-cache|oom-kill-disable|unsquash|underlay|ignore-[\w-]+)$)/,
    operands: 2,
    clears: /^(?:-[eC]|--(?:cleanenv|containall|compat))$/,
    setsList: /^--env$/,
    unsets: /^--no-env$/,
    addsEnv: true,
    moves: true,
  },
  // The cluster's processes may have been started by the same script, with its variables.
  {
    names: /^ray$/,
    valued: /^(?!--no-wait$)/,
    operands: 2,
    overwrites: deviceLists,
    isRemote: true,
    reads: rayContext,
  },
  {
    names: /^(?:kubectl|oc)$/,
    valued: /^(?!-[itq]$|--(?:stdin|tty|quiet|rm|command|attach|expose|privileged|leave-stdin-open)$)/,
    operands: 2,
    clears: true,
    sets: /^--env$/,
    isRemote: true,
  },
  { names: /^(?:ssh|pdsh|clush|pssh)$/, clears: true, isRemote: true },
];

function requirements(words: readonly Word[]): LaunchContext {
  return { release: releaseRunWith(words) };
}

function xargsSlot(options: readonly GivenOption[]): RegExp | undefined {
  const option = options.findLast(({ name }) => /^(?:-[Ii]|--replace)$/.test(name));
  return option && new RegExp((option.value?.text || "{}").replace(/\W/g, "\\$&"), "g");
}

export function wrapperNamed(name: string): Wrapper | undefined {
  return wrappers.find(({ names }) => names.test(name));
}

/** What a wrapper does to the command inside it. */
export interface WrapperEffect {
  /** Which of the caller's variables get through. */
  readonly passes: (name: string) => boolean;
  readonly launchContext: LaunchContext;
}

/** Reads the words of the wrapper at `start`. Its command begins at `end`, and may be a Python module. */
export function readWrapper(
  wrapper: Wrapper,
  words: readonly Word[],
  start: number,
  startsCommand: (at: number) => boolean,
): { effect: WrapperEffect; options: GivenOption[]; end: number; isModule: boolean } {
  const options: GivenOption[] = [];
  let { operands = 0 } = wrapper;
  let at = start + 1;
  const takesValue = (name: string, next: Word | undefined): boolean =>
    // The value of `xargs -i` can only be attached.
    (wrapper.slots && name === "-i" && !next) ||
    ((wrapper.valued?.test(name) ?? true) && !(next && (/^--?[a-z]|^--$/i.test(next.text) || startsCommand(at + 1))));
  for (let word = words[at]; word && word.text !== "--"; word = words[at]) {
    const [name, next] = [word.text, words[at + 1]];
    if (wrapper.paired?.test(name) && !next?.text.includes("=")) {
      options.push({ name, key: next, value: words[at + 2], words: words.slice(at, at + 3) });
      at += 3;
    } else if (wrapper.oneDash?.test(name)) {
      const value = takesValue(name, next) ? next : undefined;
      options.push({ name, value, words: value ? [word, value] : [word] });
      at += value ? 2 : 1;
    } else if (name.startsWith("-")) {
      const found = optionsAt(words, at, takesValue);
      options.push(...found);
      at += lengthOf(found, words, at);
      if (found.some((each) => wrapper.givesOperand?.test(each.name))) operands--;
    } else if (operands > 0 && wrapper.groups?.test(name)) at++;
    else if (operands-- > 0 && !startsCommand(at)) at++;
    else break;
  }
  const effect = effectOf(wrapper, options);
  const more = wrapper.reads?.(words.slice(start, at));
  return {
    effect: more ? { ...effect, launchContext: within(effect.launchContext, more) } : effect,
    options,
    end: at,
    isModule: options.some(({ name }) => wrapper.runsModule?.test(name)),
  };
}

function effectOf(wrapper: Wrapper, options: readonly GivenOption[]): WrapperEffect {
  const named = (names: RegExp | undefined): GivenOption[] => options.filter(({ name }) => names?.test(name));
  const holds = (when: When | undefined): boolean =>
    when === true ||
    options.some(({ name, value }) => when?.test(name) || (value && when?.test(`${name}=${value.text}`)));
  const isRemote = holds(wrapper.isRemote);
  const kept = named(wrapper.keeps).flatMap(({ value }) => value?.text.split(",") ?? "ALL");
  const isCleared = holds(wrapper.clears) && !kept.includes("ALL");
  const unsetEnv = named(wrapper.unsets).flatMap(({ value }) => value?.text.split(",") ?? []);
  const env = [...named(wrapper.sets).flatMap(variableOf), ...named(wrapper.setsList).flatMap(variablesIn)];
  // An option whose first word is not known may name any variable.
  const open = [wrapper.sets, wrapper.setsList, wrapper.unsets, wrapper.keeps]
    .flatMap(named)
    .map(({ key, value }) => key ?? value)
    .find((word) => word && isUnknown(word.fragments[0] ?? {}));
  return {
    passes: (name) =>
      (!isCleared || kept.includes(name)) && !unsetEnv.includes(name) && !wrapper.overwrites?.test(name),
    launchContext: {
      env,
      unsetEnv: unsetEnv.length > 0 ? unsetEnv : undefined,
      unreadEnv: holds(wrapper.addsEnv) || isRemote,
      unfollowed: open && originOf(open),
      elsewhere: holds(wrapper.moves) || isRemote,
      resources: isRemote ? remoteResources : undefined,
    },
  };
}

function variableOf({ key, value, words }: GivenOption): Variable | [] {
  return (value && (key ? variableOfPair(key, value, words) : variableIn(value, words))) ?? [];
}

function variablesIn({ value, words }: GivenOption): Variable[] {
  const items = value ? itemsOf(value, /,(?=[A-Za-z_]\w*(?:=|,|$))/) : [];
  return items.flatMap((item) => variableIn(item, items.length === 1 ? words : []) ?? []);
}
