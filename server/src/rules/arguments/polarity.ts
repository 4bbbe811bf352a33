import { wordsOf } from "../../text/similar";

const negations = new Set(["no", "disable", "disabled", "without", "dont"]);
const affirmations = new Set(["enable", "enabled", "use", "with"]);

/** A switch's name taken apart: `--no-enable-lora` and `--disable-lora` both turn `lora` off. */
export interface Polarity {
  readonly subject: string;
  readonly turnsOff: boolean;
}

export function polarityOf(name: string): Polarity {
  const words = wordsOf(name);
  return {
    subject: words.filter((word) => !negations.has(word) && !affirmations.has(word)).join(""),
    turnsOff: words.filter((word) => negations.has(word)).length % 2 === 1,
  };
}
