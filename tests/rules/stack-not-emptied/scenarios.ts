import { k8s, provider } from "../../support/building-blocks";
import type { Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "stack-not-emptied";
const common = { standInsOnly: true, options: { config: { [RULE]: "mandatory" } } };

function running(names, opts = {}) {
  const on = provider();
  for (const name of names) {
    const matchLabels = { app: name };
    const template = { metadata: { labels: matchLabels }, spec: { containers: [{ name, image: "web:1" }] } };
    new k8s.apps.v1.Deployment(
      name,
      { spec: { selector: { matchLabels }, template } },
      { provider: on, ...opts },
    );
  }
}
const shop = () => running(["web", "api"]);

export const scenarios: Record<string, Scenario> = {
  "another program meets the stack's state": {
    ...common,
    before: shop,
    after: () => running(["blog"]),
    findings: { [RULE]: says("emptied") },
    fix: () => running(["blog"], { aliases: [{ name: "web" }] }),
  },
  "one of them stays": { ...common, before: shop, after: () => running(["web"]) },
  "they are retained": {
    ...common,
    before: () => running(["web", "api"], { retainOnDelete: true }),
    after: () => running([]),
  },
  "the only workload gives way to another": {
    ...common,
    before: () => running(["web"]),
    after: () => running(["blog"]),
  },
};
