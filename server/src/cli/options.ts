import { Option } from "commander";
import { requestedRelease } from "../catalog/requested-release";
import { UsageError } from "./status";

/** Parses an option that names a release. */
export function releaseArgument(text: string): string {
  const release = requestedRelease(text);
  if ("problem" in release) throw new UsageError(release.problem);
  return release.version;
}

export function sglangOption(description = "the SGLang release to use, whatever the files say"): Option {
  return new Option("--sglang <release>", description).argParser(releaseArgument);
}

export function formatOption(formats: readonly string[]): Option {
  return new Option("--format <format>", "how to print the results").choices(formats).default("text");
}

export function stdinFilenameOption(): Option {
  return new Option(
    "--stdin-filename <path>",
    "the name of what - reads, for its format, configuration and neighbours",
  );
}
