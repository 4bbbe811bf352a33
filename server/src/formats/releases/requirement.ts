import { shipped } from "../../catalog/catalog";
import { compareVersions, normalizeVersion } from "../../catalog/versions";

/** What a Python requirement says about SGLang. */
export interface Requirement {
  /** The releases that it allows, oldest first. None if it tells nothing about the number. */
  readonly versions: readonly string[];
  /** It is built from a branch, a fork or a folder. */
  readonly isCustom?: boolean;
}

const named = /^sglang\s*(?:\[[\w\s,.-]*\])?\s*(?=[=<>~!(@])/i;
const repository =
  /^(?:-e\s+|--editable[\s=]+)?(git\+\S+\/sglang(?:\.git)?(?:[@#]\S*)?|git\+\S+[#&]egg=sglang(?![\w-])\S*)$/i;

/** Reads `sglang[all]>=0.5,<0.6; marker` or a URL. Undefined for another package, and for the bare name. */
export function requirementIn(text: string): Requirement | undefined {
  const written = (text.split(/;|\s--hash/)[0] ?? "").trim();
  const name = named.exec(written)?.[0];
  if (name === undefined) return repository.test(written) ? builtFrom(written) : undefined;
  const rest = written.slice(name.length);
  return rest.startsWith("@") ? builtFrom(rest) : allowedBy(rest.replace(/[()]/g, ""));
}

/** A tag or a wheel's name gives the number. Only SGLang's own repository gives the release itself. */
export function builtFrom(source: string): Requirement {
  const version = normalizeVersion(
    /(?:[@="']|sglang-)v?(0\.\d+\.\d+(?:\.?(?:rc|post)\d+)?)(?![\w.+])/.exec(source)?.[1] ?? "",
  );
  return { versions: version ? [version] : [], isCustom: !version || !source.includes("sgl-project/sglang") };
}

/** Reads clauses such as `>=0.5,<0.6`. Poetry's `^`, `~` and bare number are among them. */
export function allowedBy(specifier: string): Requirement | undefined {
  const clauses = specifier.split(",").flatMap((text) => (text.trim() === "" ? [] : [clauseOf(text.trim())]));
  if (clauses.length === 0 || !clauses.every((clause) => clause !== undefined)) return undefined;
  const pinned = clauses.find(({ isPin }) => isPin);
  if (pinned) return { versions: [pinned.version], isCustom: pinned.isCustom };
  const allows = (version: string): boolean => clauses.every((clause) => clause.allows(version));
  const known = shipped.server.versions.filter(allows);
  // Outside the catalog, a bound is the only number at hand.
  const bounds = clauses.map(({ version }) => version);
  return { versions: known.length > 0 ? known : [bounds.find(allows) ?? bounds[0] ?? ""] };
}

interface Clause {
  readonly version: string;
  readonly isPin: boolean;
  readonly isCustom: boolean;
  allows(version: string): boolean;
}

function clauseOf(text: string): Clause | undefined {
  const [, operator = "==", digits, stage = "", wildcard, build] =
    /^(===?|[<>]=?|[!~]=|[~^])?\s*v?(\d+(?:\.\d+){0,2})(\.?(?:rc|post)\d+)?(\.\*)?((?:\.?dev|\+)[\w.+]*)?$/.exec(
      text,
    ) ?? [];
  const parts = digits?.split(".") ?? [];
  const version = digits && normalizeVersion([...parts, "0", "0"].slice(0, 3).join(".") + stage);
  if (!version) return undefined;
  const shares = (other: string, count: number): boolean =>
    `${other}.`.startsWith(`${parts.slice(0, count).join(".")}.`);
  const allows = (other: string): boolean => {
    const order = compareVersions(other, version);
    const isSame = wildcard ? shares(other, parts.length) : order === 0;
    if (operator === "~=") return order >= 0 && shares(other, parts.length - 1);
    if (operator === "~" || operator === "^") return order >= 0 && shares(other, 2);
    if (operator === "!=") return !isSame;
    return (
      (operator.includes("=") && isSame) || (operator[0] === "<" && order < 0) || (operator[0] === ">" && order > 0)
    );
  };
  return { version, isPin: operator.startsWith("==") && !wildcard, isCustom: build !== undefined, allows };
}
