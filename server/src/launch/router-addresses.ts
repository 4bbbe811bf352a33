import { isUnknown } from "../text/source";
import type { FlagUse } from "./binding";
import type { FlagValues } from "./flag-values";
import type { Role } from "./launch";
import type { Word } from "./word";

/** A server's address on a router's command line. */
export interface Address {
  readonly use: FlagUse;
  readonly word: Word;
  /** Undefined where that part is not known. */
  readonly host: string | undefined;
  readonly port: number | undefined;
  /** The word after a `--prefill` address. */
  readonly bootstrap?: Word;
}

export const addressFlags: Readonly<Record<Role, string>> = {
  prefill: "--prefill",
  decode: "--decode",
  aggregated: "--worker-urls",
};

/** The roles whose addresses the router's mode uses. */
export function rolesBehind(router: FlagValues): readonly Role[] | undefined {
  const isPd = router.isOn("--pd-disaggregation");
  if (isPd === undefined) return undefined;
  return isPd ? ["prefill", "decode"] : ["aggregated"];
}

/** The addresses that are written for a role. Unknown words may add more. */
export function addressesOf(router: FlagValues, role: Role): Address[] {
  if (role === "aggregated") {
    const use = router.use(addressFlags.aggregated);
    return use?.values.map((word) => addressOf(use, word)) ?? [];
  }
  return router.uses(addressFlags[role]).flatMap((use) => {
    const [word, bootstrap] = use.values;
    return word ? [{ ...addressOf(use, word), bootstrap }] : [];
  });
}

/** How many addresses a role has, if that is certain. */
export function addressCount(router: FlagValues, role: Role, mayHaveMore: boolean): number | undefined {
  if (mayHaveMore || router.presence(addressFlags[role]) === "maybe") return undefined;
  const addresses = addressesOf(router, role);
  return addresses.some(({ word }) => word.doubt === "words") ? undefined : addresses.length;
}

function addressOf(use: FlagUse, word: Word): Address {
  const [, host, port] = /^(?:\w+:\/\/)?(.*):(\d{1,5})\/?$/s.exec(word.text) ?? [];
  return { use, word, host: isUnknown(word) ? undefined : host, port: port === undefined ? undefined : Number(port) };
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/i.test(host);
}
