import { posix } from "node:path";
import { shipped } from "../catalog/catalog";
import { normalizeVersion } from "../catalog/versions";
import { chooseRelease } from "../launch/choose-release";
import { type CheckOptions, defaultOptions } from "../launch/options";
import { type NamedSeverities, severitiesByRule, withTurnedOn } from "../rules/selection";
import { cached, memoized } from "../text/cached";
import { childOf, foldersAbove, isInside } from "../text/paths";
import type { Analysis } from "./analysis";
import { catalogFor } from "./catalog-mapping";
import {
  type ConfigurationFile,
  configurationName,
  parseConfiguration,
  pathFrom,
  unreadableConfiguration,
} from "./configuration-file";
import type { FileHost } from "./file-host";
import { matchesGlobs } from "./globs";
import { parseLocalCatalog } from "./local-catalog";
import { defaultUserConfig, type UserConfig } from "./user-config";

export interface Sources {
  /** The editor's settings for a file. */
  readonly settingsFor?: (path: string) => UserConfig;
  /** From `--sglang`. */
  readonly forcedRelease?: string;
  /** From `--select`: rules and categories that run although the top of the configuration has them off. */
  readonly turnedOn?: readonly string[];
}

/** The configuration of each file: the nearest `.launchlint.yaml` in its workspace, over the editor's settings. */
export class Configurations {
  private readonly byFolder = new Map<string, ConfigurationFile | undefined>();
  /** By workspace and folder, the nearest of those. */
  private readonly governing = new Map<string, ConfigurationFile | undefined>();

  constructor(
    private readonly host: FileHost,
    private readonly sources: Sources = {},
  ) {}

  optionsFor(path: string): CheckOptions {
    const { forcedRelease, turnedOn = [] } = this.sources;
    const options = optionsOf(this.settingsFor(path), forcedRelease);
    const file = this.fileFor(path);
    if (!file) return options;
    const folder = posix.dirname(file.path);
    const overrides = file.content.overrides?.filter(({ files }) => matchesGlobs(path, folder, files)) ?? [];
    const own = withTurnedOn(file.content.rules ?? {}, turnedOn);
    const rules: NamedSeverities = Object.assign({}, own, ...overrides.map((override) => override.rules));
    return [file.content, ...overrides].reduce<CheckOptions>(
      (merged, layer) => withSettings(merged, layer, () => configurationName),
      {
        ...options,
        severities: { ...options.severities, ...severitiesByRule(rules) },
        layouts: file.content.layouts?.filter(({ files }) => matchesGlobs(path, folder, files)),
        localCatalog: (image) => catalogFor(file.catalogs, folder, path, image),
      },
    );
  }

  isIgnored(path: string): boolean {
    return this.ignoredBy(path) !== undefined;
  }

  /** For a reader: what leaves a file out. */
  ignoredBy(path: string): string | undefined {
    const file = this.fileFor(path);
    if (file && matchesGlobs(path, posix.dirname(file.path), file.content.ignore ?? [])) return configurationName;
    const isIgnored = matchesGlobs(path, this.host.rootOf(path), this.settingsFor(path).ignore);
    return isIgnored ? settingNamed("ignore") : undefined;
  }

  /** The `.launchlint.yaml` that governs a path. */
  fileFor(path: string): ConfigurationFile | undefined {
    const root = this.host.rootOf(path);
    return cached(this.governing, `${root}\0${posix.dirname(path)}`, () => {
      for (const folder of foldersAbove(path).filter((each) => isInside(each, root))) {
        const file = cached(this.byFolder, folder, () => this.load(folder, root));
        if (file) return file;
      }
      return undefined;
    });
  }

  /** To be called when a `.launchlint.yaml` changes, comes or goes. */
  forget(): void {
    this.byFolder.clear();
    this.governing.clear();
  }

  private settingsFor(path: string): UserConfig {
    return this.sources.settingsFor?.(path) ?? defaultUserConfig;
  }

  private load(folder: string, root: string): ConfigurationFile | undefined {
    const path = childOf(folder, configurationName);
    const text = this.host.read(path, root);
    if (text !== undefined) {
      return parseConfiguration(path, text, (name) =>
        parseLocalCatalog(name, this.host.read(pathFrom(folder, name), root)),
      );
    }
    if (!this.host.list(folder, root).includes(configurationName)) return undefined;
    const message = "This cannot be read. It must be a text file inside the workspace.";
    return unreadableConfiguration("", { file: path, start: 0, end: 0 }, message);
  }
}

const optionsOf = memoized((settings: UserConfig, forcedRelease: string | undefined): CheckOptions => {
  const base: CheckOptions = { ...defaultOptions, forcedRelease, severities: severitiesByRule(settings.rules) };
  return withSettings(base, settings, settingNamed);
});

export function settingNamed(key: string): string {
  return `the setting launchlint.${key}`;
}

/** What gives a file's launches their release ahead of the editor's setting, for a reader. */
export function overDefault({ launches, options }: Pick<Analysis, "launches" | "options">): string[] {
  const isConfigured = options.defaultRelease?.from === configurationName;
  const defaultRelease = { version: shipped.server.newest, from: settingNamed("sglang") };
  const tried = isConfigured ? options : { ...options, defaultRelease };
  const chosen = launches.map((launch) =>
    chooseRelease(launch.written.release, launch.directive("sglang"), tried, launch.written),
  );
  return [...new Set(chosen.map(({ release }) => release.evidence))].filter(
    (evidence) => evidence !== defaultRelease.from,
  );
}

/** Lists add up, and any other key replaces. */
function withSettings(
  options: CheckOptions,
  settings: Partial<UserConfig>,
  from: (key: string) => string,
): CheckOptions {
  const version = normalizeVersion(settings.sglang ?? "");
  const extraChoices = { ...options.extraChoices };
  for (const [name, choices] of Object.entries(settings.extraChoices ?? {})) {
    const flag = name.replace(/^-*/, "--");
    extraChoices[flag] = [...(extraChoices[flag] ?? []), ...choices];
  }
  return {
    ...options,
    defaultRelease: version ? { version, from: from("sglang") } : options.defaultRelease,
    defaultGpu: settings.gpu ? { name: settings.gpu, from: from("gpu") } : options.defaultGpu,
    extraFlags: [...options.extraFlags, ...(settings.extraFlags ?? [])],
    extraChoices,
    extraVariables: [...options.extraVariables, ...(settings.extraVariables ?? [])],
    flagStyle: settings.flagStyle ?? options.flagStyle,
    lowLatencyConcurrency: settings.lowLatencyConcurrency ?? options.lowLatencyConcurrency,
    getattrObjects: settings.getattrObjects ?? options.getattrObjects,
  };
}
