import type { Launch } from "../../launch/launch";
import { launcherWord, type Word } from "../../launch/word";
import { originOf } from "../../text/source";
import { type Field, launchOfFields } from "../fields";

// The source is `launch_server` in verl/workers/rollout/sglang_rollout/async_sglang_server.py.

/** A value of a trainer's configuration, by its path of keys with dots between them. */
export type Configuration = ReadonlyMap<string, Field>;

export interface TrainerLaunch
  extends Pick<Launch, "entry" | "command" | "words" | "unsent" | "partial" | "guess" | "model"> {
  /** The key that stands for the whole. */
  readonly key: Field;
}

/** The keys of a rollout that verl passes under another name. */
const renamed = Object.entries({
  data_parallel_size: "dp-size",
  expert_parallel_size: "ep-size",
  gpu_memory_utilization: "mem-fraction-static",
  max_num_seqs: "max-running-requests",
});

export function wordOfField(field: Field | undefined): Word | undefined {
  return Array.isArray(field?.value) && field.value.length === 1 ? field.value[0] : undefined;
}

/** A launch for each rollout that SGLang serves: the actor's, a reward model's. */
export function verlLaunches(configuration: Configuration): TrainerLaunch[] {
  const paths = [...configuration.keys()];
  const rollouts = new Set(
    paths.flatMap((path) => /^((?:.+\.)?rollout)\.(?:name$|engine_kwargs\.sglang\.)/.exec(path)?.[1] ?? []),
  );
  return [...rollouts].flatMap((rollout) => {
    const own = (key: string): Field | undefined => configuration.get(`${rollout}.${key}`);
    const prefix = `${rollout}.engine_kwargs.sglang.`;
    const passed = [...configuration].flatMap(([path, field]) =>
      path.startsWith(prefix) && !path.includes(".", prefix.length) ? field : [],
    );
    const engine = wordOfField(own("name"));
    const isKnown = engine && (!engine.doubt || engine.doubt === "assumed");
    const key = isKnown ? engine.text === "sglang" && own("name") : passed[0];
    if (!key) return [];
    const given = new Set(passed.map(({ name }) => name.text.replaceAll("_", "-")));
    const translated = [
      tensorParallelism(own("tensor_model_parallel_size"), own("data_parallel_size")),
      ...renamed.map(([name, flag]) => {
        const field = own(name);
        return field && { ...field, flag };
      }),
    ].flatMap((field) => (field?.flag && !given.has(field.flag) ? { ...field, site: undefined } : []));
    if (translated.length + passed.length === 0) return [];
    const model = wordOfField(configuration.get(rollout.replace(/rollout$/, "model.path")));
    return {
      ...launchOfFields([...translated, ...passed], "ServerArgs"),
      key,
      model: model?.doubt ? undefined : model?.text,
      guess: "verl passes these to SGLang, and that nothing overrides them",
    };
  });
}

/** SGLang's TP spans the DP ranks, and verl's does not. */
function tensorParallelism(tp: Field | undefined, dp: Field | undefined): Field | undefined {
  const [size, ranks] = [wordOfField(tp), wordOfField(dp)];
  if (!tp || !size) return undefined;
  if (!dp || (ranks?.text === "1" && !ranks.doubt)) return { ...tp, flag: "tp-size" };
  const isKnown = [size, ranks].every((word) => word && /^\d+$/.test(word.text) && !word.doubt);
  const text = isKnown ? String(Number(size.text) * Number(ranks?.text)) : "<tp-size>";
  return { ...tp, flag: "tp-size", value: [launcherWord(text, isKnown ? undefined : "word", originOf(size))] };
}
