import type { Suggestion } from "./suggestion";
import type { TypedWord } from "./typed-word";

const modules = {
  "sglang.launch_server": "Starts a server.",
  "sglang_router.launch_router": "Starts a router in front of servers that run already.",
  "sglang_router.launch_server": "Starts a router together with its servers.",
  "dynamo.sglang": "Starts a server as a Dynamo worker.",
};

/** After `python -m`. Undefined until the word could be the start of one of these. */
export function moduleSuggestions({ text, before }: TypedWord): Suggestion[] | undefined {
  if (text === "" || !/\bpython[\d.]*\s+(?:-\w\s+)*-m\s+$/.test(before)) return undefined;
  const started = Object.entries(modules).filter(([name]) => name.startsWith(text));
  if (started.length === 0) return undefined;
  return started.map(([name, about]) => ({ kind: "module", label: name, text: name, documentation: () => about }));
}
