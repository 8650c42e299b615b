import { k8s, provider } from "../support/building-blocks";
import type { Scenario } from "../support/scenario";

const RULE = "workloads-keep-dependencies";

function app(hasAccount, fields) {
  const opts = { provider: provider() };
  if (hasAccount) new k8s.core.v1.ServiceAccount("web", { metadata: { name: "web" } }, opts);
  const labels = { app: "web" };
  const template = {
    metadata: { labels },
    spec: { containers: [{ name: "web", image: "web:1" }], ...fields },
  };
  const metadata = { annotations: { "pulumi.com/skipAwait": "true" } };
  new k8s.apps.v1.Deployment(
    "web",
    { metadata, spec: { selector: { matchLabels: labels }, template } },
    opts,
  );
}

/** Only a real API server reports which account the pods were left with. */
const afterGoingFrom = (first, second): Scenario => ({
  before: [() => app(true, first), () => app(true, second)],
  after: () => app(false, second),
  options: { config: { [RULE]: "mandatory" } },
});

export const scenarios: Record<string, Scenario> = {
  "a service account goes, after an update that only dropped its name": {
    ...afterGoingFrom({ serviceAccountName: "web" }, {}),
    findings: { [RULE]: /needs from ServiceAccount[^]*set serviceAccountName: "default"/ },
    fix: () => app(false, { serviceAccountName: "default" }),
  },
  "it goes, after an update that dropped both names of the field": afterGoingFrom(
    { serviceAccountName: "web", serviceAccount: "web" },
    {},
  ),
};
