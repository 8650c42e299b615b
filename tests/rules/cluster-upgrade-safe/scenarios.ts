import { later, plainCluster } from "../../support/building-blocks";
import type { Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "cluster-upgrade-safe";

export const scenarios: Record<string, Scenario> = {
  "the preview cannot show the version, and the update skips a minor": {
    standInsOnly: true,
    before: () => plainCluster({ version: "1.30" }),
    after: () => plainCluster({ version: later("1.32") }),
    options: { config: { [RULE]: "mandatory" } },
    stopsInUpdate: true,
    findings: { [RULE]: says("skip", "1.30", "1.32") },
    fix: () => plainCluster({ version: later("1.31") }),
  },
};
