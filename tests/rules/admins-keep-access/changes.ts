import { admin, exec } from "../../support/building-blocks";
import type { Change } from "../../support/changes/change";
import { mode, SUBNETS } from "../../support/changes/world";
import { says } from "../../support/says";

const NO_CREATOR = mode("API");
const assuming = (w, role) => exec("v1beta1", { args: ["eks", "get-token", "--role-arn", w.arn(role)] });
const mapped = (w, name) => ({ ...admin(name), roleArn: w.arn(name) });

export const changes: Record<string, Change> = {
  "the last admin goes": {
    program: (w) => [w.cluster(NO_CREATOR), w.before && w.admin("ops")],
    reports: says("last-admin"),
    fix: "undo",
  },
  "the last admin gives way to a new one at once": {
    program: (w) => [
      w.cluster(NO_CREATOR),
      w.at(true, false, true, false) && w.admin("ops"),
      !w.before && w.admin("platform"),
    ],
    reports: says("last-admin"),
    fix: "two steps",
  },
  "the last admin's policy falls short": {
    program: (w) => [w.cluster(NO_CREATOR), w.grant(w.entry("ops"), "grant", w.at("ClusterAdmin", "Admin"))],
    reports: says("last-admin", "policyArn"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "the last admin's role is deleted": {
    program: (w) => [w.cluster(NO_CREATOR), w.admin("ops"), w.before && w.role("ops")],
    reports: says("last-admin"),
    fix: "undo",
  },
  "one admin of two goes": {
    program: (w) => [w.cluster(NO_CREATOR), w.admin("ops"), w.before && w.admin("dev")],
  },
  "the last admin's entry goes while a mapping makes another": {
    program: (w) => [
      w.cluster(mode("API_AND_CONFIG_MAP")),
      w.awsAuth(mapped(w, "root")),
      w.before && w.admin("ops"),
    ],
  },
  "an entry with no admin policy overrides the last mapping": {
    program: (w) => [
      w.cluster(mode("API_AND_CONFIG_MAP")),
      w.awsAuth(mapped(w, "ops")),
      !w.before && w.grant(w.entry("ops"), "grant", w.at("", "View", "ClusterAdmin")),
    ],
    reports: says("last-admin"),
    fix: "one step",
  },
  "the last admin goes, and the creator may still get in": {
    program: (w) => [w.cluster(), w.before && w.admin("ops")],
    warns: says("last-admin"),
    fix: "undo",
  },
  "the last admin in this stack goes from a cluster of another": {
    program: (w) => w.before && w.admin("ops"),
    warns: says("last-admin"),
    fix: "undo",
  },
  "the role that the stack signs in with loses its access": {
    program: (w) => [w.cluster(), w.provider(assuming(w, "ci")), w.admin("ops"), w.before && w.admin("ci")],
    reports: says("own-role"),
    fix: "undo",
  },
  "a new cluster has no admin at all": {
    program(w) {
      if (w.before) return;
      // One new cluster alone would look like another change's, renamed.
      w.aws("eks.Cluster", "with-creator", { roleArn: w.arn("eks"), vpcConfig: { subnetIds: SUBNETS } });
      w.cluster(NO_CREATOR);
      if (w.at(false, false, true)) w.admin("ops");
    },
    warns: says("no-admin"),
    fix: "one step",
  },
};
