import { type Setting, type Variable, type Written, within } from "../../launch/launch";
import { type Word, wordOf } from "../../launch/word";
import { splitWords } from "../../readers/split-words";
import { entriesAt, entryOf, itemsAt, nodeAt, scalarAt, type YamlNode } from "../../readers/yaml/tree";
import { originOf, sliceText } from "../../text/source";
import { releaseOfImage } from "../image-release";
import type { Recogniser } from "../yaml";
import { placeOfNode, writtenInteger } from "../yaml-words";
import {
  allPorts,
  callersValue,
  type Expand,
  extentOf,
  itemWords,
  launchContainer,
  textOf,
  variableOfEntry,
  withoutPlaceholders,
} from "./container";
import { dotenvOf } from "./dotenv";
import { interpolate } from "./interpolate";

export const readCompose: Recogniser = (root, outer, context) => {
  const lookUp = dotenvOf(context);
  const expand: Expand = (text, isScript) =>
    interpolate(text, { dollar: "$$", lookUp, doubt: isScript ? "words" : "word" });
  const services = entriesAt(root, "services").flatMap(({ key, value }) => {
    const service = extended(value, root);
    const [entrypoint, command] = [entryOf(service, "entrypoint"), entryOf(service, "command")];
    const extent = extentOf([entrypoint, command]);
    return extent ? [{ name: key.text, service, entrypoint, command, extent }] : [];
  });
  for (const { name, service, entrypoint, command, extent } of services) {
    const image = scalarAt(service, "image");
    const profiles = itemsAt(service, "profiles").map((profile) => textOf(profile).text);
    const gpusPerNode = gpusOf(service);
    const setting = within(outer, {
      env: environmentOf(nodeAt(service, "environment"), expand),
      unreadEnv: (nodeAt(service, "env_file") ?? nodeAt(service, "extends")) !== undefined,
      release: image && releaseOfImage(expand(textOf(image), false)),
      names: [name, ...profiles].map((text) => ({ kind: "title", text })),
      resources: gpusPerNode && { gpusPerNode },
      group: [outer.group ?? context.file, ...profiles.toSorted()].join(" "),
      publishedPorts: portsOf(service),
    });
    const first = wordsOf(entrypoint?.value, expand);
    launchContainer(first, wordsOf(command?.value, expand, first.at(-1)), extent, setting, context);
  }
  return services.length > 0;
};

/** A service with the image and the command of the one that it extends in this file. */
function extended(service: YamlNode, root: YamlNode, depth = 0): YamlNode {
  const name = nodeAt(service, "extends", "file")
    ? undefined
    : (nodeAt(service, "extends", "service") ?? nodeAt(service, "extends"));
  const base = name?.kind === "scalar" && depth < 8 ? nodeAt(root, "services", name.text) : undefined;
  if (!base || service.kind !== "map") return service;
  const inherited = entriesAt(extended(base, root, depth + 1)).filter(
    ({ key }) => /^(?:image|entrypoint|command)$/.test(key.text) && !entryOf(service, key.text),
  );
  return { ...service, entries: [...inherited, ...service.entries] };
}

function wordsOf(node: YamlNode | undefined, expand: Expand, previous?: Word): Word[] {
  if (node?.kind === "list") return itemWords(node, expand, previous);
  if (!node || (node.kind === "scalar" && node.type === "null")) return [];
  const text = withoutPlaceholders(expand(textOf(node), true));
  return splitWords(text, "escapes").map(({ fragments, start, end }) =>
    wordOf(fragments, { syntax: "shell", at: originOf(text, start, end), holder: "string" }),
  );
}

function environmentOf(node: YamlNode | undefined, expand: Expand): Variable[] {
  if (node?.kind !== "list") return entriesAt(node).map((entry) => variableOfEntry(entry, expand));
  return node.items.map((item) => {
    const text = expand(textOf(item), false);
    const equals = text.text.indexOf("=");
    const name = equals < 0 ? text : sliceText(text, 0, equals);
    return {
      name: wordOf(name.fragments, { syntax: "item", list: node, node: item }),
      value: wordOf(equals < 0 ? [callersValue(name.text)] : sliceText(text, equals + 1).fragments),
    };
  });
}

function portsOf(service: YamlNode): Setting["publishedPorts"] {
  const mode = scalarAt(service, "network_mode")?.text ?? "bridge";
  if (mode !== "bridge" || entryOf(service, "extends")) return undefined;
  return allPorts(
    itemsAt(service, "ports").map((node): Written<number> | undefined => {
      if (node.kind === "map") return writtenInteger(nodeAt(node, "target"), "ports");
      const port = /(?:^|:)(\d+)(?:\/\w+)?$/.exec(textOf(node).text)?.[1];
      return port ? { value: Number(port), place: placeOfNode(node), label: "ports" } : undefined;
    }),
  );
}

function gpusOf(service: YamlNode): Written<number> | undefined {
  const [device, other] = [
    ...itemsAt(service, "deploy", "resources", "reservations", "devices"),
    ...itemsAt(service, "gpus"),
  ];
  // A privileged container sees every device.
  if (other || scalarAt(service, "privileged")?.text === "True") return undefined;
  const ids = nodeAt(device, "device_ids");
  if (ids?.kind === "list") {
    const areSingle = ids.items.length > 0 && ids.items.every((id) => /^(?:\d+|GPU-[\w-]+)$/.test(textOf(id).text));
    return areSingle ? { value: ids.items.length, place: placeOfNode(ids), label: "device_ids" } : undefined;
  }
  const count = writtenInteger(nodeAt(device, "count"), "count");
  return count && count.value > 0 ? count : undefined;
}
