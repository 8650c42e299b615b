import type { Change } from "../../support/changes/change";
import { says } from "../../support/says";

/** A new entry with a fault, and then with the fix. */
const entryWith = (reports, faulty, fixed = {}): Change => ({
  program: (w) => [w.cluster(), !w.before && w.entry("ops", w.at({}, faulty, fixed))],
  reports,
  stopsWithNoPreview: true,
  fix: "one step",
});

export const changes: Record<string, Change> = {
  "a reserved group": entryWith(/starts with system:/, { kubernetesGroups: ["system:masters"] }),
  "a reserved username": entryWith(
    /its username starts with/,
    { userName: "system:node:x" },
    { userName: "ops" },
  ),
  "a session": entryWith(/a session/, { principalArn: "arn:aws:sts::111122223333:assumed-role/ops/ann" }),
  "a service-linked role": entryWith(/service-linked/, {
    principalArn:
      "arn:aws:iam::111122223333:role/aws-service-role/eks.amazonaws.com/AWSServiceRoleForAmazonEKS",
  }),
  "an IAM group": entryWith(/not the ARN of an IAM role or user/, {
    principalArn: "arn:aws:iam::111122223333:group/ops",
  }),
  "a user on a node type": entryWith(
    /a user/,
    { principalArn: "arn:aws:iam::111122223333:user/ann", type: "EC2_LINUX" },
    { type: "EC2_LINUX" },
  ),
  "groups on a node type": entryWith(
    /takes no groups/,
    { type: "EC2_LINUX", kubernetesGroups: ["nodes"] },
    { type: "EC2_LINUX" },
  ),
  "a second entry for one principal": {
    program: (w) => [
      w.cluster(),
      w.entry("ops"),
      w.at(false, true, false) && w.entry("again", { principalArn: w.arn("ops") }),
    ],
    reports: says("duplicate"),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "a policy on a node type": {
    program(w) {
      w.cluster();
      const entry = w.entry("nodes", { type: "EC2_LINUX" });
      if (!w.before) w.grant(entry, "grant", "View");
    },
    reports: says("node-type"),
    fix: "undo",
  },
  "type EC2 with its policy": {
    program: (w) => [
      w.cluster(),
      !w.before && w.grant(w.entry("auto", { type: "EC2" }), "grant", "AutoNode"),
    ],
  },
  "a principal that is unknown": {
    program: (w) => [
      w.cluster(),
      !w.before && ["a", "b"].map((name) => w.entry(name, { principalArn: w.role(name).arn })),
    ],
  },
};
