import { posix } from "node:path";
import { parseTemplate, type Template } from "../../syntax/helm/template";
import { limits } from "../../text/limits";
import type { FileSource } from "../../text/source";
import type { Workspace } from "../context";
import { launchMarks } from "../nested";
import { FileCache } from "../yaml/other-files";

export interface Chart {
  readonly manifest: FileSource;
  /** `values.yaml`, and then the file being read if that is another values file. */
  readonly values: readonly FileSource[];
  /** The values files that an install may add to these. */
  readonly otherValues: readonly FileSource[];
  /** Helpers too. */
  readonly templates: readonly FileSource[];
  /** Those that may start SGLang. */
  readonly workloads: readonly FileSource[];
}

const valuesName = /^(?:.*[-_.])?values(?:[-_.].*)?\.ya?ml$/;
const mostTemplates = 200;

/** The chart whose launches a file has a part in. It costs nothing for a file that is neither values nor a template. */
export function chartOf({ file }: FileSource, open: () => Workspace): Chart | undefined {
  const holder = /^(.*)\/templates\//.exec(file)?.[1];
  const folder = holder ?? (valuesName.test(posix.basename(file)) ? posix.dirname(file) : undefined);
  if (folder === undefined) return undefined;
  const workspace = open();
  const read = (path: string): FileSource[] => {
    const source = workspace.read(posix.join(folder, path));
    return source && source.text.length <= limits.fileBytes ? [source] : [];
  };
  const [manifest] = read("Chart.yaml");
  if (!manifest) return undefined;
  const paths = ["templates"];
  for (const path of paths) {
    const names = /\.\w+$/.test(path) ? [] : workspace.list(posix.join(folder, path));
    paths.push(...names.slice(0, mostTemplates - paths.length).map((name) => `${path}/${name}`));
  }
  const templates = paths
    .filter((path) => /\.(?:ya?ml|tpl)$/.test(path))
    .sort()
    .flatMap(read);
  const own = holder === undefined ? posix.basename(file) : "values.yaml";
  const values = [...new Set(["values.yaml", own])].flatMap(read);
  const isHelper = (source: FileSource): boolean => posix.basename(source.file).startsWith("_");
  const starts = ({ text }: FileSource): boolean =>
    launchMarks.test(text) || /- ["']?sglang["']?\s+- ["']?serve/.test(text);
  const isElsewhere = [...values, ...templates.filter(isHelper)].some(starts);
  const workloads = templates.filter(
    (source) => !isHelper(source) && (starts(source) || (isElsewhere && workloadMarks.test(source.text))),
  );
  if (holder === undefined ? workloads.length === 0 : !workloads.some((source) => source.file === file))
    return undefined;
  const others = workspace
    .list(folder)
    .filter((name) => valuesName.test(name) && name !== "values.yaml" && name !== own);
  const ofParent = posix.basename(posix.dirname(folder)) === "charts" && read("../../Chart.yaml").length > 0;
  const otherValues = [...others, ...(ofParent ? ["../../values.yaml"] : [])].flatMap(read);
  return { manifest, values, otherValues, templates, workloads };
}

export const workloadMarks =
  /^\s*(?:containers|command|args):|^kind: (?:Deployment|StatefulSet|LeaderWorkerSet|Pod|Job)\b/m;

const parsed = new FileCache(parseTemplate, 256);

export function templateOf(source: FileSource): Template | undefined {
  return parsed.of(source);
}
