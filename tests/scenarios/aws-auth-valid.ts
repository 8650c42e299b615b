import { admin, awsAuth, cluster, mapRoles } from "../support/building-blocks";
import type { Scenario } from "../support/scenario";

const RULE = "aws-auth-valid";
const withPath = admin("team/ci");
const mutable = (...roleMappings) => cluster({ enableConfigMapMutable: true, roleMappings });

export const scenarios: Record<string, Scenario> = {
  "a new role ARN has a path": {
    before: () => mutable(admin("ops")),
    after: () => mutable(admin("ops"), withPath),
    findings: { [RULE]: /entry 2 of mapRoles has a path in its role ARN/ },
    fix: () => mutable(admin("ops"), admin("ci")),
  },
  "the text does not parse": {
    after: () =>
      awsAuth({
        data: { mapRoles: "- rolearn: a\n groups: b\n" },
        metadata: { name: "aws-auth", namespace: "kube-system" },
      }),
    findings: { [RULE]: /mapRoles does not parse \(line 2: / },
  },
  "a faulty entry was there before": {
    before: () => mutable(withPath),
    after: () => mutable(admin("ops"), withPath),
  },
  "a role with a path has a twin without one": {
    after: () =>
      awsAuth({
        data: { mapRoles: mapRoles(withPath, admin("ci")) },
        metadata: { name: "aws-auth", namespace: "kube-system" },
      }),
  },
};
