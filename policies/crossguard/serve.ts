import { PolicyPack } from "@pulumi/policy";
import type { Providers } from "../plan/provider-model";
import type { Rule } from "../rule";
import type { Baseline } from "../run/state-reader";
import { realHost } from "./host";
import { toPolicies } from "./policies";
import { consoleReadme, DESCRIPTION } from "./readme";
import { decodeStructsDirectly } from "./sdk-struct";

export function serve(rules: readonly Rule[], providers: Providers, baseline: Baseline | undefined): void {
  const host = realHost(providers, baseline);
  decodeStructsDirectly();
  new PolicyPack("eks-guard", {
    displayName: "EKS Guard",
    description: DESCRIPTION,
    readme: consoleReadme(rules),
    provider: "aws",
    tags: ["eks", "kubernetes", "availability"],
    policies: toPolicies(rules, host),
  });
}
