import { listed } from "../../explain/wording";
import type { Problem } from "../../model/explanation";
import { RootStack } from "../../model/resource-type";
import type { Plan } from "../../plan/plan";
import type { Finding } from "../../rule";
import { rulesToList } from "./kinds";
import { type ClusterReading, clusterReadings } from "./readings";

/** What could not be read of one cluster. */
export function gapsOf(
  { cluster, reader }: Pick<ClusterReading, "cluster" | "reader">,
  withOptional = true,
): Problem[] {
  const { problem, failed } = reader;
  const refused = reader.refused.filter(({ isOptional }) => withOptional || !isOptional);
  const plurals = [...new Set(refused.map(({ plural }) => plural))].sort();
  const rules = rulesToList(refused).map((rule) => JSON.stringify(rule));
  return [
    problem && { cause: `${cluster.name} was not read: ${problem.cause}`, fix: problem.fix },
    plurals.length > 0 && {
      cause: `on ${cluster.name}, this identity may not list ${listed(plurals)}.`,
      fix: `bind the ClusterRole in config/cluster-role.yaml to it, or give it these rules: ${listed(rules)}.`,
    },
    failed.size > 0 && {
      cause: `${cluster.name} failed to list ${listed([...failed].sort())}.`,
      fix: "check with `kubectl get apiservices` that its APIs are available.",
    },
  ].flatMap((gap) => gap || []);
}

/** One finding for all of it. Nobody is expected to have a login for another stack's cluster. */
export function liveGaps(plan: Plan): Finding[] {
  const [root] = plan.program.of(RootStack);
  const gaps = clusterReadings(plan)
    .filter(({ cluster, reader }) => !(cluster.isOfOtherStack && reader.lacksContext))
    .flatMap((reading) => gapsOf(reading, false));
  if (!root || gaps.length === 0) return [];
  return [
    {
      id: "unread",
      resource: root,
      consequence:
        "This update removes or changes something that others on the cluster may use. Could not tell whether any does.",
      cause: gaps.map(({ cause }) => cause).join(" Also, "),
      fix: [...new Set(gaps.map(({ fix }) => fix))].join(" Also, "),
      couldNotTell: true,
    },
  ];
}
