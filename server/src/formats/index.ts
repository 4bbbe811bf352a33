import { detect } from "./detect";
import { dockerfile } from "./dockerfile/index";
import type { Format } from "./format";
import { javascript } from "./javascript/index";
import { json, jsonWithComments } from "./json";
import { makefile } from "./makefile";
import { markdown } from "./markdown";
import { notebook } from "./notebook/index";
import { python } from "./python/index";
import { shell } from "./shell/format";
import { systemd } from "./systemd";
import { yaml } from "./yaml/index";

/** The first whose name fits has a file: `Dockerfile.md` is Markdown. */
export const formats = [
  shell,
  yaml,
  markdown,
  python,
  javascript,
  jsonWithComments,
  json,
  dockerfile,
  makefile,
  systemd,
  notebook,
] as const;

export type Language = (typeof formats)[number]["id"];

export function formatOf(path: string, text: string, editorId?: string): Format | undefined {
  return detect<Format>(formats, path, text, editorId);
}
