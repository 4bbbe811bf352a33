import { BranchPath, Budget } from "../../branches/paths";
import { type LaunchContext, within } from "../../launch/launch";
import { type Word, wordOf } from "../../launch/word";
import type { Code } from "../../syntax/builder/code";
import { Outline } from "../../syntax/builder/outline";
import { deadEnd } from "../../syntax/builder/questions";
import { Run, Runner } from "../../syntax/builder/run";
import { field, piecesIn, plain, primitive, type Table, type Text, type Value } from "../../syntax/builder/values";
import { StringLists } from "../../syntax/javascript/string-lists";
import { LimitExceeded, limits, withinNesting } from "../../text/limits";
import type { Span } from "../../text/place";
import { locate, originOf, placeIn } from "../../text/source";
import { isDiffusion } from "../commands/entry-points";
import { addLaunch, type ReadContext } from "../context";
import { releaseOfImage } from "../releases/image";
import { flagOf, itemsIn, overlayOf, selectionOf, withOverlay } from "./overlays";
import { ownedText, soughtFlags } from "./ownership";
import { CellWords } from "./words";

// The `config` of a page of SGLang's cookbook, read as `docs/src/snippets/_deployment.jsx` renders it.

const modelKeys = ["hw|variant|quant", "variant|quant", "hw|quant", "quant", "hw"];
const imageKeys = ["hw|quant|strategy", "hw|quant", "hw"];
const nodeFlagsFollow = ["--enable-dp-attention", "--dp", "--tp-size", "--tp", "--model-path"];
const rolePorts = new Map([
  ["prefill", "30000"],
  ["decode", "30100"],
]);

const defaultImage = plain("lmsysorg/sglang:dev");
const anyWords = wordOf([{ text: "…", doubt: "words" }]);

export function mayHaveCells(text: string): boolean {
  return /\bcells["']?\s*[:=]/.test(text) && /\bmatch["']?\s*:/.test(text) && /\bflags["']?\s*:/.test(text);
}

/** Ahead of the parser, which takes seconds over so many. */
export function checkCellCount(text: string): void {
  if ((text.match(/\bmatch["']?\s*:\s*\{/g)?.length ?? 0) > limits.launches)
    throw new LimitExceeded("This page has more than 10,000 cells");
}

/** Says whether the file is such a page. */
export function readCells(lower: () => Code, outer: LaunchContext, context: ReadContext): boolean {
  return withinNesting(() => {
    const runner = new Runner(new Outline(lower(), { isEntryPoint: () => false, launchers: new Set() }));
    const configs = [...new Set(topLevelValues(runner))].filter(isConfig);
    for (const config of configs) new Page(config, runner, context).read(outer);
    return configs.length > 0;
  });
}

function topLevelValues(runner: Runner): Iterable<Value> {
  const { top } = runner.outline.code;
  const { whole, locals } = runner.outline.factsOf(top);
  const run = new Run(runner, new BranchPath(new Budget()));
  try {
    run.prepare(top, { ...whole, reads: locals }, { ...top, end: top.start });
  } catch (error) {
    if (error !== deadEnd) throw error;
    if (runner.steps > 100_000) throw new LimitExceeded("This page has more than 100,000 values");
  }
  return run.scope.variables.values();
}

function cellsOf(config: Value): Table[] {
  return itemsIn(field(config, "cells")).filter((cell): cell is Table => field(cell, "match")?.kind === "table");
}

function isConfig(config: Value): boolean {
  const namesModel = (cell: Table): boolean =>
    itemsIn(field(cell, "flags")).some((item) => flagOf(item) === "--model-path");
  const images = piecesIn(field(config, "dockerImages") ?? plain(""));
  const cells = cellsOf(config);
  return cells.some(namesModel) || (cells.length > 0 && images.some(({ text }) => text.includes("sglang")));
}

/** The first entry under one of the keys, in which the names of choices stand for what is chosen. */
function lookUp(table: Value | undefined, keys: readonly string[], selection: Table): Value | undefined {
  return keys
    .map((key) => key.replace(/\w+/g, (name) => String(primitive(field(selection, name)))))
    .map((key) => field(table, key))
    .find((value) => value && primitive(value) !== "");
}

function known(value: Value | undefined): Text | undefined {
  return value?.kind === "text" && primitive(value) ? value : undefined;
}

class Page {
  private readonly code: Code;
  private readonly lists: StringLists;
  private readonly cells: readonly Table[];
  private readonly rows: readonly Value[];
  private readonly namesImages: boolean;

  constructor(
    private readonly config: Value,
    private readonly runner: Runner,
    private readonly context: ReadContext,
  ) {
    const { outline } = runner;
    let sought: Set<string> | undefined;
    this.code = outline.code;
    this.lists = new StringLists(
      outline,
      () => ownedText(outline),
      () => (sought ??= soughtFlags(outline)),
    );
    this.cells = cellsOf(config);
    this.namesImages = this.code.source.text.includes("dockerImages");
    this.rows = itemsIn(field(config, "overlayDims"));
  }

  read(outer: LaunchContext): void {
    const { context, cells } = this;
    const { launches } = context.reading;
    const before = launches.length;
    const isIn = (at: Span, offset: number): boolean => at.start < offset && offset < at.end;
    const faults = this.code.faults.slice(0, 50);
    // A fault outside the cells may hide a model, an image or an overlay from all of them.
    const isBroken = faults.length === 50 || faults.some((fault) => !cells.some(({ at }) => isIn(at, fault)));
    for (const cell of cells) {
      if (primitive(field(cell, "redirect"))) continue;
      this.readCell(cell, isBroken || faults.some((fault) => isIn(cell.at, fault)), outer);
    }
    const path = context.file.slice(context.workspace.root.length);
    const added = launches.slice(before);
    if (added.some(({ words }) => isDiffusion({ entry: "serve", words }, path))) launches.length = before;
    else if (this.rows.length > 0) context.reading.isSampled = true;
  }

  private readCell(cell: Table, isBroken: boolean, outer: LaunchContext): void {
    const { config, rows } = this;
    const { source } = this.code;
    const { key, value: match } = cell.entries.get("match") ?? {};
    if (!key || match?.kind !== "table") return;
    const selection = selectionOf(match, rows);
    const overlay = overlayOf(rows, selection, this.runner);
    const models = field(config, "modelNames");
    const model = known(lookUp(models, modelKeys, selection) ?? field(models, "default"));
    const strings = new CellWords(this.lists, field(config, "placeholders"), model);
    const own = itemsIn(field(cell, "flags"));
    const items = overlay ? withOverlay(own, overlay) : own;
    const env = [...itemsIn(field(cell, "env")), ...(overlay?.env ?? [])].map((item) => strings.variables(item));
    const images = field(config, "dockerImages");
    const image = lookUp(images, imageKeys, selection) ?? (images?.kind === "table" ? defaultImage : undefined);
    // Against another release than its own, even a name may be misjudged.
    if (isBroken && this.namesImages && (image === defaultImage || !known(image))) return;
    const choices = [...match.entries.values()].flatMap(({ value }) => known(value)?.text ?? []);
    const strategy = known(field(match, "strategy"))?.text;
    const extent = placeIn(source, cell.at.start, cell.at.end);
    const words = this.wordsOf(items, cell, selection, strings);
    const sent = new Set(items);
    addLaunch(this.context, {
      ...within(outer, {
        env: env.flatMap((variables) => variables ?? []),
        unreadEnv: !overlay || cell.isOpen || env.includes(undefined),
        release: image?.kind === "text" ? releaseOfImage(image) : undefined,
        names: [strategy ?? [], choices].flat().map((text) => ({ kind: "field", text })),
        resources: { gpuType: this.gpuOf(known(field(match, "hw"))?.text) },
        elsewhere: true,
      }),
      entry: "serve",
      command: ["sglang", "serve"],
      place: locate(originOf(key)) ?? extent,
      extent,
      words: overlay && !cell.isOpen ? words : [...words, anyWords],
      unsent: own.filter((item) => !sent.has(item)).flatMap((item) => strings.of(item)),
      variant: choices.join(" ") || undefined,
      builder: this.lists,
      partial: isBroken || own.length === 0 ? "names" : undefined,
      group: undefined,
    });
  }

  /** A page that brings its own hardware names it in full only in the label. */
  private gpuOf(id: string | undefined): string | undefined {
    const own = itemsIn(field(this.config, "hardware")).find((each) => known(field(each, "id"))?.text === id);
    return known(field(own, "label"))?.text ?? id;
  }

  /** With what the page adds for several nodes, and the port that it gives to a role. */
  private wordsOf(items: readonly Value[], cell: Table, selection: Table, strings: CellWords): Word[] {
    const port = rolePorts.get(String(primitive(field(selection, "pdMode"))));
    const groups = items.map((item) => {
      const words = strings.of(item);
      if (!port || flagOf(item) !== "--port") return words;
      return [words.find(({ text }) => text === "--port") ?? wordOf([{ text: "--port" }]), wordOf([{ text: port }])];
    });
    const named = field(selection, "nodes");
    const given = named ?? field(cell, "nnodes");
    const count = named ? /^multi-(\d+)$/.exec(String(primitive(named)))?.[1] : primitive(given);
    if (given && primitive(given) === undefined) groups.push([anyWords]);
    else if (given && Number(count) > 1) {
      const after = nodeFlagsFollow
        .map((flag) => items.findIndex((item) => flagOf(item) === flag))
        .find((at) => at >= 0);
      const origin = piecesIn(given)[0]?.origin;
      const added = strings.of(
        plain(`--nnodes ${count} --node-rank {{NODE_RANK}} --dist-init-addr {{NODE0_IP}}:20000`),
      );
      groups.splice(
        (after ?? -1) + 1,
        0,
        added.map(({ text, doubt }) => wordOf([{ text, doubt, origin }])),
      );
    }
    return groups.flat();
  }
}
