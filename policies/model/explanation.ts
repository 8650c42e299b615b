import type { Text } from "../formats/phrase";

/** Why something happens, followed to its root, and what to do about it. Rules that share a cause share its explanation. */
export interface Explanation {
  readonly cause: Text;
  readonly fix: Text;
  /** What it quotes of an input or of the CLI, where its text is no phrase. */
  readonly quoted?: readonly string[];
}

/** Why something could not be read or run. It is the same in every language. */
export interface Problem extends Explanation {
  readonly cause: string;
  readonly fix: string;
}
