import type { Change } from "../../support/changes/change";
import { says } from "../../support/says";

const versioned = (w, ...minors) => w.cluster({ version: w.at(...minors) && `1.${w.at(...minors)}` });
const nodes = (w, minors, args = {}) => w.nodeGroup({ version: `1.${w.at(...minors)}`, ...args });

function budgeted(w, spec, args) {
  versioned(w, 31);
  w.nodeGroup(args);
  w.workload("Deployment", { replicas: 2 });
  w.object("policy.v1.PodDisruptionBudget", "budget", {
    spec: { selector: { matchLabels: { app: w.id } }, ...spec },
  });
}
const newImage = (w) => ({ releaseVersion: w.at("1.31.0-20241024", "1.31.4-20250101") });

export const changes: Record<string, Change> = {
  "a minor is skipped": {
    program: (w) => versioned(w, 30, 32, /starting with 1\.(\d+)/.exec(w.printed)?.[1]),
    reports: says("skip", "1.30", "1.32"),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "two minors down": {
    program: (w) => versioned(w, 32, 30, /set version to 1\.(\d+)/.exec(w.printed)?.[1]),
    reports: says("downgrade", "1.32"),
    fix: "one step",
  },
  "one minor down": { program: (w) => versioned(w, 32, 31), warns: says("rollback", "7"), fix: "undo" },
  "one minor up, without the nodes": { program: (w) => [versioned(w, 31, 32), nodes(w, [31])] },
  "one minor up, with the nodes": { program: (w) => [versioned(w, 31, 32), nodes(w, [31, 32])] },
  "the running version is pinned": { program: (w) => versioned(w, undefined, 31) },
  "a version newer than the tables": { program: (w) => [versioned(w, 44, 45), nodes(w, [44, 45])] },
  "the nodes go ahead": {
    program: (w) => [versioned(w, 31, 31, 32), nodes(w, [31, 32])],
    reports: says("ahead", "1.32", "1.31"),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "the nodes fall too far behind": {
    program: (w) => [versioned(w, 31, 32, 31, 32), nodes(w, [28, 28, 29])],
    reports: says("behind", "3"),
    fix: "two steps",
  },
  "an AL2 group goes past its last version": {
    program(w) {
      versioned(w, 33);
      if (w.at(true, true, true, false)) nodes(w, [32, 33, 32], { amiType: "AL2_x86_64" });
      if (w.at(false, false, true)) w.nodeGroup({ amiType: "AL2023_x86_64_STANDARD" }, "next");
    },
    reports: says("al2", "2", "1.32"),
    fix: "two steps",
  },
  "a roll under a budget that needs every pod": {
    program: (w) =>
      budgeted(w, w.at({ minAvailable: 2 }, { minAvailable: 2 }, { minAvailable: 1 }), newImage(w)),
    reports: says("budget", "PodEvictionFailure", "releaseVersion"),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "a roll under a budget that is unknown": {
    program(w) {
      const minAvailable = w.before ? 1 : w.role("new").arn.apply(() => 2);
      budgeted(w, { minAvailable }, newImage(w));
    },
    warns: says("budget"),
    fix: "undo",
  },
  "scaling under a budget that allows no eviction": {
    program: (w) =>
      budgeted(
        w,
        { maxUnavailable: 0 },
        { scalingConfig: { desiredSize: w.at(2, 3), minSize: 1, maxSize: 3 } },
      ),
  },
};
