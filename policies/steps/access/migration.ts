import { entriesIn, type Entry, modeIn } from "../../checks/access/principals";
import { isAdminMapping, isNodeMapping, type Mapping } from "../../formats/aws-auth";
import { liveMappings, liveText } from "../../inventory/aws-auth/write";
import { type Snapshot, snapshotsOf } from "../../inventory/snapshot";
import type { Deployed } from "../../model/resource";
import { textOf, textsOf } from "../../model/value";
import type { Plan } from "../../plan/plan";
import type { AwsAuth } from "../../providers/kubernetes/config";

function givesAsMuch({ isForNodes, isAdmin, resource }: Entry, mapping: Mapping): boolean {
  if (isNodeMapping(mapping)) return isForNodes;
  const groups = textsOf(resource.inputs.kubernetesGroups);
  return (
    isAdmin ||
    (!isAdminMapping(mapping) && !isForNodes && mapping.groups.every((group) => groups.includes(group)))
  );
}

/** Whether everyone in this map has an entry that gives as much, both today and after the update. */
export function hasEntriesForAll(plan: Plan, map: Deployed<AwsAuth>): boolean {
  const { before, after } = snapshotsOf(plan);
  const clusterId = before.clusterIdOf(map) ?? "";
  const isCoveredIn = (snapshot: Snapshot): boolean => {
    const entries = new Map(entriesIn(snapshot, clusterId).map((entry) => [entry.principal, entry]));
    return liveMappings(map).every((mapping) =>
      [entries.get(mapping.principal) ?? []].flat().some((entry) => givesAsMuch(entry, mapping)),
    );
  };
  const live = ["mapRoles", "mapUsers", "mapAccounts"].map((key) => liveText(map, key) ?? "");
  // No entry stands for a whole account, and sealed text may map anyone.
  const isReadable = live.every((text) => typeof text === "string") && !/\d/.test(textOf(live[2]) ?? "");
  return (
    modeIn(before, clusterId) === "API_AND_CONFIG_MAP" && isReadable && [before, after].every(isCoveredIn)
  );
}
