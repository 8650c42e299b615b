// What a run has read of each cluster. Every copy of its plan shares that.
import type { Coverage } from "../../model/query";
import type { Plan } from "../../plan/plan";
import type { StateAccess } from "../../rule";
import type { ClusterReader } from "../../run/cluster-reader";
import type { Run } from "../../run/run";
import { type LiveCluster, readerFor } from "./clusters";
import type { Found } from "./objects";

export interface ClusterReading {
  readonly cluster: LiveCluster;
  readonly reader: ClusterReader;
  /** What has been asked for, whether or not it could be read. */
  readonly asked: Set<string>;
  /** By URN. */
  readonly found: Map<string, Found>;
  readonly coverage: Coverage[];
}

const byRun = new WeakMap<Run, Map<string, ClusterReading>>();

export const clusterReadings = (plan: Plan): ClusterReading[] => [...(byRun.get(plan.run)?.values() ?? [])];

/** A cluster's id changes once the stack that declares it has been read, and its provider does not. */
export function readingOf(
  plan: Plan,
  cluster: LiveCluster,
  state: Pick<StateAccess, "connect">,
): ClusterReading {
  const all = byRun.get(plan.run) ?? new Map<string, ClusterReading>();
  byRun.set(plan.run, all);
  const known = all.get(cluster.provider.urn);
  const reading = known
    ? { ...known, cluster }
    : {
        cluster,
        reader: readerFor(cluster, state.connect, plan.run.env),
        asked: new Set<string>(),
        found: new Map<string, Found>(),
        coverage: [],
      };
  all.set(cluster.provider.urn, reading);
  return reading;
}

export const isFirstAsk = ({ asked }: ClusterReading, what: string): boolean =>
  asked.size < asked.add(what).size;
