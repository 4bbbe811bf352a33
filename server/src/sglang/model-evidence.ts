import { rankOf } from "../catalog/versions";
import type { BoundLaunch } from "../launch/bound-launch";
import type { Word } from "../launch/word";
import { quoted } from "../text/prose";
import { type Checkpoint, checkpointAt } from "./checkpoint";
import { type Model, modelNamed } from "./model";

/** First match wins: the path of the weights, the launcher's name for them, and then the served name, as a guess. */
export function modelOf(launch: BoundLaunch): Model | undefined {
  const model = namedByPath(launch) ?? modelNamed(launch.written.model ?? "") ?? servedAs(launch);
  // Before that release V4 ran only on special builds, whose rules we have not read.
  return model?.family === "deepseek-v4" && launch.rank < rankOf("0.5.12") ? undefined : model;
}

export function checkpointOf(launch: BoundLaunch): Checkpoint | undefined {
  const path = pathOf(launch);
  const checkpoint = path && checkpointAt(path.text);
  if (checkpoint) launch.restOn(path);
  return checkpoint;
}

function pathOf(launch: BoundLaunch): Word | undefined {
  const isTrainer = launch.program === "trainer";
  return (isTrainer ? launch.trainerArgument("--hf-checkpoint") : launch.flags.use("--model-path"))?.values[0];
}

function namedByPath(launch: BoundLaunch): Model | undefined {
  const path = pathOf(launch);
  const model = path && modelNamed(path.text);
  if (model) launch.restOn(path);
  return model;
}

function servedAs({ flags, doubts }: BoundLaunch): Model | undefined {
  const name = flags.use("--served-model-name")?.values[0]?.text ?? "";
  const model = modelNamed(name);
  if (model) doubts.note(`This assumes that the model is ${quoted(name)}, the name it is served by.`);
  return model;
}
