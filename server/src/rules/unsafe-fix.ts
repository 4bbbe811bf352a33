import type { Fix, Intent } from "../fixes/intent";

/** A fix after which the launch may mean something else. */
export function unsafeFix(title: string, ...intents: Intent[]): Fix {
  return { title, safe: false, intents };
}
