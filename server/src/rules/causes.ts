import type { BoundLaunch } from "../launch/bound-launch";
import { placeOfWord } from "../launch/word";
import { overlap, type Place } from "../text/place";
import type { Finding } from "./finding";
import type { Explanation } from "./rule";

/** One cause, one finding: what the `syntax` rules account for, so that later rules do not report its consequences. */
export class Causes {
  private readonly places = new Map<BoundLaunch, Place[]>();
  private readonly cutShort = new Set<BoundLaunch>();

  note(launch: BoundLaunch, { words, losesFlags }: Explanation): void {
    const known = this.places.get(launch) ?? [];
    this.places.set(launch, known);
    for (const place of words.map((word) => placeOfWord(word))) if (place) known.push(place);
    if (losesFlags) this.cutShort.add(launch);
  }

  /** Called once the `syntax` rules have run, since they judge the words that the parser really gets. */
  settle(): void {
    for (const launch of this.cutShort) launch.allowForLostFlags();
  }

  accountsFor({ category, launches, place }: Finding): boolean {
    if (category !== "arguments" && category !== "startup") return false;
    return launches.some((launch) => this.places.get(launch)?.some((explained) => overlap(explained, place)));
  }
}
