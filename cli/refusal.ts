import { faultIn } from "../policies/report/failure";
import { printable } from "../policies/report/message";
import type { Explanation } from "../policies/rule";

/** Something that the user can fix. It is printed as one line. */
export class Refusal extends Error {
  constructor(readonly explanation: Explanation) {
    super(explanation.cause);
  }
}

export const NO_CLI: Explanation = {
  cause: "the Pulumi CLI is not on PATH.",
  fix: "install it from https://www.pulumi.com/docs/install/, or add its folder to PATH.",
};

export const explainError = (error: unknown): Explanation =>
  error instanceof Refusal
    ? error.explanation
    : { cause: faultIn(error), fix: "report that to the maintainers of eks-guard." };

export function lineFor(error: unknown): string {
  const { cause, fix } = explainError(error);
  return printable(`eks-guard: ${cause} Fix: ${fix}`);
}
