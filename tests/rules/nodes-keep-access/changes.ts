import { nodeMapping } from "../../support/building-blocks";
import type { Change } from "../../support/changes/change";
import { mode, NODE_POLICIES } from "../../support/changes/world";
import { says } from "../../support/says";

const LINUX = { type: "EC2_LINUX" };

function selfManaged(w, args?) {
  const role = w.role("nodes", args);
  w.attach(role, NODE_POLICIES[0]);
  w.launched(role);
  return role;
}

export const changes: Record<string, Change> = {
  "the entry of running nodes goes": {
    program: (w) => [w.cluster(), selfManaged(w), w.before && w.entry("nodes", LINUX)],
    reports: says("entry"),
    fix: "undo",
  },
  "the entry is only handed over": {
    program: (w) => [
      w.cluster(),
      selfManaged(w),
      w.at(true, false, true, false) && w.entry("nodes", LINUX, { retainOnDelete: w.at(false, false, true) }),
    ],
    reports: says("entry"),
    fix: "two steps",
  },
  "the entry changes its principal": {
    program: (w) => [
      w.cluster(),
      selfManaged(w),
      w.entry("nodes", { ...LINUX, principalArn: w.arn(w.at("nodes", "other")) }),
    ],
    reports: says("entry", "principalArn"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "the entry changes its type": {
    program: (w) => [
      w.cluster(),
      selfManaged(w),
      w.entry("nodes", w.at(LINUX, {}), { deleteBeforeReplace: true }),
    ],
    reports: says("entry"),
    fix: "undo",
  },
  "the nodes go with their entry": {
    program: (w) => [w.cluster(), w.before && [selfManaged(w), w.entry("nodes", LINUX)]],
  },
  "the entry goes while aws-auth maps the role": {
    program: (w) => [
      w.cluster(mode("API_AND_CONFIG_MAP", true)),
      selfManaged(w),
      w.awsAuth(nodeMapping(w.arn("nodes"))),
      w.before && w.entry("nodes", LINUX),
    ],
  },
  "the entry goes, and its nodes may be in another stack": {
    program: (w) => [w.cluster(), w.before && w.entry("nodes", LINUX)],
    warns: says("entry"),
    fix: "undo",
  },
  "a standard entry is put over a node role": {
    program: (w) => [
      w.cluster(),
      selfManaged(w),
      !w.before && w.entry("nodes", w.at({}, {}, { type: /type to (\w+)/.exec(w.printed)?.[1] })),
    ],
    reports: says("type", "EC2_LINUX"),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "a standard entry for a bastion's role": {
    program: (w) => [
      w.cluster(),
      w.launched(w.role("bastion")),
      !w.before && w.entry("bastion", { kubernetesGroups: ["viewers"] }),
    ],
  },
  "the role is recreated while the entry stays": {
    program: (w) => [w.cluster(), w.role("remade", { path: w.at("/", "/eks/") }), w.entry("remade", LINUX)],
    reports: says("role"),
    fix: "undo",
  },
  "the role is recreated, and the entry follows it": {
    program: (w) => [
      w.cluster(),
      w.entry("remade", { ...LINUX, principalArn: w.role("remade", { path: w.at("/", "/eks/") }).arn }),
    ],
  },
  "the last managed group on a shared role goes": {
    program: (w) => [
      w.cluster(mode("CONFIG_MAP", true)),
      selfManaged(w),
      w.fargate(),
      w.before && w.nodeGroup(),
    ],
    reports: says("unmapped"),
    fix: "undo",
  },
  "the same, where the group's entry outlives it": {
    program: (w) => [w.cluster(), selfManaged(w), w.fargate(), w.before && w.nodeGroup()],
  },
  "another managed group on that role stays": {
    program: (w) => [
      w.cluster(mode("CONFIG_MAP", true)),
      selfManaged(w),
      w.nodeGroup({}, "spare"),
      w.before && w.nodeGroup(),
    ],
  },
};
