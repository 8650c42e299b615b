import * as k8s from "@pulumi/kubernetes";
import { provider } from "../../support/building-blocks";
import { says } from "../../support/says";
import type { Scenario } from "../../support/scenario";

const RULE = "live-cluster-readable";
const settings = (on, data) =>
  new k8s.core.v1.ConfigMap("settings", { metadata: { name: "settings" }, data }, { provider: on });
const before = () => settings(provider(), { level: "info" });
const unreachable = { standInsOnly: true, inProcess: { cluster: null } };
const options = {
  readsCluster: true,
  config: { [RULE]: { enforcementLevel: "mandatory", blockOnWarnings: true } },
};

export const scenarios: Record<string, Scenario> = {
  "a ConfigMap goes, and the cluster cannot be reached": {
    ...unreachable,
    before,
    after: () => provider(),
    options,
    findings: { [RULE]: says("unread", '"k8s"') },
    fix: "undo",
  },
  "its data changes, which needs no cluster": {
    ...unreachable,
    before,
    after: () => settings(provider(), { level: "debug" }),
    options,
  },
};
