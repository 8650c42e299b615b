import { PolicyPack } from "@pulumi/policy";
import type { Rule } from "../rule";
import type { Baseline } from "../stack/state-reader";
import { surroundingsFor, toPolicies } from "./policies";

export function serve(rules: readonly Rule[], baseline: Baseline): void {
  new PolicyPack("eks-guard", {
    displayName: "EKS Guard",
    description: "Stops the changes that take an Amazon EKS cluster down or wedge its stack.",
    provider: "aws",
    tags: ["eks", "kubernetes", "availability"],
    policies: toPolicies(
      rules,
      surroundingsFor(() => baseline),
    ),
  });
}
