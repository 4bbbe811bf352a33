import type { Word } from "../launch/word";
import { quoted } from "../text/prose";
import { type Checkpoint, checkpointAt } from "./checkpoint";
import type { Effective } from "./effective";
import { type Model, modelNamed } from "./model";

/** First match wins: the path of the weights, the launcher's name for them, and then the served name, as a guess. */
export function modelOf(effective: Effective): Model | undefined {
  const model = namedByPath(effective) ?? modelNamed(effective.launch.written.model ?? "") ?? servedAs(effective);
  // Before that release V4 ran only on special builds, whose rules we have not read.
  return model?.family === "deepseek-v4" && !effective.since("0.5.12") ? undefined : model;
}

export function checkpointOf(effective: Effective): Checkpoint | undefined {
  const path = pathOf(effective);
  const checkpoint = path && checkpointAt(path.text);
  if (checkpoint) effective.launch.restOn(path);
  return checkpoint;
}

function pathOf(effective: Effective): Word | undefined {
  const isTrainer = effective.launch.program === "trainer";
  return (isTrainer ? effective.trainerArgument("--hf-checkpoint") : effective.flags.use("--model-path"))?.values[0];
}

function namedByPath(effective: Effective): Model | undefined {
  const path = pathOf(effective);
  const model = path && modelNamed(path.text);
  if (model) effective.launch.restOn(path);
  return model;
}

function servedAs({ flags, doubts }: Effective): Model | undefined {
  const name = flags.use("--served-model-name")?.values[0]?.text ?? "";
  const model = modelNamed(name);
  if (model) doubts.note(`This assumes that the model is ${quoted(name)}, the name it is served by.`);
  return model;
}
