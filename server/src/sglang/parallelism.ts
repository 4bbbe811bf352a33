import type { Argument, FlagUse } from "../launch/binding";
import type { BoundLaunch } from "../launch/bound-launch";
import { isUnknown } from "../text/source";

export const dpSize = "--dp-size";
/** Makes the DP size count attention groups inside one TP group, rather than replicas. */
export const dpSwitch = "--enable-dp-attention";
/** Counts the attention groups by itself, from 0.5.22. Above 1, the switch adds nothing to it. */
export const attnDpSize = "--attn-dp-size";

/** One part of the parallel layout. */
class Part<Value, From extends Argument = FlagUse> {
  constructor(
    /** The flag that sets it in this launch, or would have to: what to underline and to name. */
    readonly flag: string,
    private readonly read: () => Value | undefined,
    private readonly written: () => readonly From[],
  ) {}

  /** Undefined means unknown. Reading it notes any doubt about what it rests on. */
  get value(): Value | undefined {
    return this.read();
  }

  /** The arguments that set it, overridden ones included. */
  get from(): readonly From[] {
    return this.written();
  }
}

/** The other effective values on which the layout depends. */
interface OtherValues {
  since(version: string): boolean;
  isModelled(): boolean;
  isModel(family: "dsa"): boolean;
  isRewrittenByCp(): boolean;
  a2a(): string | undefined;
}

/** How a launch divides its GPUs, whichever flags say so. */
export class Parallelism {
  /** For a trainer, the GPUs of one engine. */
  readonly tp: Part<number, Argument>;
  readonly pp: Part<number>;
  /** Whole copies of the model, each on GPUs of its own. */
  readonly replicas: Part<number>;
  /** Attention groups inside one TP group. They share the chunk size and the request limit. */
  readonly attentionDp: Part<number>;
  /** Replicas × attention groups, which may be known where it is not known which of the two they are. */
  readonly dpRanks: Part<number>;
  /** Whether DP attention is really on: SGLang clears the switch at DP 1. */
  readonly dpAttention: Part<boolean>;
  readonly attentionCp: Part<number>;
  readonly ep: Part<number>;
  /** A trainer decides this itself. */
  readonly nodes: Part<number>;
  /** Whether the launch asks for DP attention with the switch, or would have to. */
  readonly usesSwitch: boolean;
  /** Whether `--attn-dp-size` is written with a value that may decide the layout. */
  private readonly hasGroupSize: boolean;

  constructor(
    private readonly launch: BoundLaunch,
    private readonly others: OtherValues,
  ) {
    const part = <Value>(flags: [string, ...string[]], read: () => Value | undefined): Part<Value> =>
      new Part(flags[0], read, () => flags.flatMap((flag) => launch.flags.uses(flag)));
    const isTrainer = launch.program === "trainer";
    this.tp = isTrainer ? this.engineSize() : part(["--tp-size"], () => this.size("--tp-size"));
    this.pp = part(["--pp-size"], () => this.size("--pp-size"));
    const { flags } = launch;
    const groups = flags.use(attnDpSize);
    this.hasGroupSize = groups !== undefined && (groups.value !== 1 || !flags.use(dpSwitch));
    this.usesSwitch = !this.hasGroupSize && (!flags.flag(attnDpSize) || flags.use(dpSwitch) !== undefined);
    this.replicas = part([dpSize], () => this.dpRanksWhere(false));
    this.attentionDp = part([this.usesSwitch ? dpSize : attnDpSize, dpSwitch], () => this.dpRanksWhere(true));
    this.dpRanks = part([groups && this.hasGroupSize && groups.value !== 1 ? attnDpSize : dpSize], () =>
      this.readDpRanks(),
    );
    this.dpAttention = part(
      [this.usesSwitch ? dpSwitch : attnDpSize],
      launch.doubts.memo(() => this.readDpAttention()),
    );
    this.attentionCp = part(["--attn-cp-size"], () =>
      others.isRewrittenByCp() ? undefined : this.size("--attn-cp-size"),
    );
    this.ep = part(["--ep-size"], () => this.readEp());
    this.nodes = part(["--nnodes"], () => (isTrainer ? undefined : this.size("--nnodes")));
  }

  attentionTp(): number | undefined {
    const [tp, dp, cp] = [this.tp.value, this.attentionDp.value, this.attentionCp.value];
    return tp && dp && cp && tp % (dp * cp) === 0 ? tp / dp / cp : undefined;
  }

  /** For a trainer, of one engine. */
  gpus(): number | undefined {
    const [tp, pp, ranks, replicas] = [this.tp.value, this.pp.value, this.dpRanks.value, this.replicas.value];
    return tp && pp && ranks && replicas ? tp * pp * replicas : undefined;
  }

  /** Unknown if they do not divide evenly. */
  gpusPerNode(): number | undefined {
    const [gpus, nodes] = [this.gpus(), this.nodes.value];
    return gpus && nodes && gpus % nodes === 0 ? gpus / nodes : undefined;
  }

  private engineSize(): Part<number, Argument> {
    const argument = this.launch.trainerArgument("--rollout-num-gpus-per-engine");
    const word = argument?.values[0];
    const read = (): number | undefined => {
      if (!word || isUnknown(word) || !/^[1-9]\d*$/.test(word.text) || !this.others.isModelled()) return undefined;
      this.launch.restOn(word);
      return Number(word.text);
    };
    return new Part("--tp-size", read, () => (argument ? [argument] : []));
  }

  private dpRanksWhere(dpAttention: boolean): number | undefined {
    const on = this.dpAttention.value;
    return on === undefined ? undefined : on === dpAttention ? this.dpRanks.value : 1;
  }

  private readDpRanks(): number | undefined {
    if (!this.others.since("0.5.6") && this.forcesDpAttention()) return this.tp.value;
    if (this.launch.flags.use("--dwdp-size") && !this.others.isModelled()) return undefined;
    const groups = this.hasGroupSize ? this.size(attnDpSize) : 1;
    if (groups === 1) return this.size(dpSize);
    // SGLang refuses replicas beside attention groups, so nothing follows from the two.
    return (this.launch.flags.use(dpSize)?.value ?? 1) === 1 ? groups : undefined;
  }

  private readDpAttention(): boolean | undefined {
    const { flags, written } = this.launch;
    const isSwitchedOn = (): boolean | undefined => this.forcesDpAttention() || flags.isOn(dpSwitch);
    const mayBeRewritten = (): boolean => this.others.isRewrittenByCp() || flags.use("--dwdp-size") !== undefined;
    const groups = this.hasGroupSize ? this.size(attnDpSize) : 1;
    if (groups !== 1) return groups && this.dpRanks.value && written.entry !== "router-and-servers" ? true : undefined;
    // With the switch off, a size that is in doubt does not matter.
    if (flags.use(dpSize)?.values[0]?.doubt && isSwitchedOn() === false && !mayBeRewritten()) return false;
    const size = this.dpRanks.value;
    if (size === 1) return false;
    const on = isSwitchedOn();
    if (on === false) return mayBeRewritten() ? undefined : false;
    // This entry point starts one server for each DP rank.
    if (written.entry === "router-and-servers") return undefined;
    return on && size !== undefined ? true : undefined;
  }

  /** The first releases with DeepSeek-V3.2 switch DP attention on for it, and before 0.5.6 raise DP to the TP size too. */
  private forcesDpAttention(): boolean {
    return !this.others.since("0.5.8") && this.others.since("0.5.3") && this.others.isModel("dsa");
  }

  private readEp(): number | undefined {
    const a2a = this.others.a2a();
    if (a2a === undefined) return undefined;
    if (a2a !== "none" && a2a !== "ascend_tp") return this.tp.value;
    const older = this.launch.flags.isOn("--enable-ep-moe");
    return older === undefined ? undefined : older ? this.tp.value : this.size("--ep-size");
  }

  /** A size that the release lacks is 1. One below 1 means nothing, so nothing follows from it. */
  private size(name: string): number | undefined {
    const size = this.launch.program === "router" ? undefined : this.launch.flags.number(name);
    return size === null ? 1 : size !== undefined && size >= 1 ? size : undefined;
  }
}
