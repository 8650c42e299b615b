import { pulumi, role } from "../../support/building-blocks";
import type { Scenario } from "../../support/scenario";
import { says } from "../../support/says";

// A stand-in with the component's type token: the real one needs the aws-iam plugin.
const component = () =>
  role("app", {}, { parent: new pulumi.ComponentResource("aws-iam:index:RoleForServiceAccountsEks", "app") });

export const scenarios: Record<string, Scenario> = {
  "the component is added": {
    standInsOnly: true,
    after: component,
    findings: { "no-aws-iam-irsa-component": says("component", "aws.iam.Role") },
    fix: () => role("app"),
  },
  "the component is removed": { standInsOnly: true, before: component, after: () => role("other") },
};
