import type { Problem } from "../policies/model/explanation";
import { faultIn } from "../policies/report/failure";
import { printable } from "../policies/report/message";

/** Something that the user can fix. It is printed as one line. */
export class Refusal extends Error {
  constructor(readonly explanation: Problem) {
    super(explanation.cause);
  }
}

export const NO_CLI: Problem = {
  cause: "the Pulumi CLI is not on PATH.",
  fix: "install it from https://www.pulumi.com/docs/install/, or add its folder to PATH.",
};

export const explainError = (error: unknown): Problem =>
  error instanceof Refusal
    ? error.explanation
    : { cause: faultIn(error), fix: "report that to the maintainers of eks-guard." };

export function lineFor(error: unknown): string {
  const { cause, fix } = explainError(error);
  return printable(`eks-guard: ${cause} Fix: ${fix}`);
}
