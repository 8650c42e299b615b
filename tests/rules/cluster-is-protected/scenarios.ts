import { cluster, plainCluster, printedOptions, roleArn } from "../../support/building-blocks";
import type { Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "cluster-is-protected";
const options = { config: { [RULE]: "mandatory" } };

function withEntries(names, opts = {}) {
  const accessEntries = Object.fromEntries(names.map((name) => [name, { principalArn: roleArn(name) }]));
  return cluster({ authenticationMode: "API", roleMappings: undefined, accessEntries }, opts);
}

export const scenarios: Record<string, Scenario> = {
  "a cluster has no protection": {
    after: () => cluster(),
    options,
    findings: { [RULE]: says("unprotected", "`pulumi destroy`") },
    fix: (printed) => cluster({}, printedOptions(printed)),
  },
  "the printed transform protects the cluster alone, so an access entry can still go": {
    after: () => withEntries(["dev"]),
    options,
    findings: { [RULE]: says("unprotected", "`transforms") },
    fix: [
      (printed) => withEntries(["dev"], printedOptions(printed)),
      (printed) => withEntries([], printedOptions(printed)),
    ],
  },
  "a cluster has the option": { after: () => plainCluster({}, { protect: true }), options },
};
