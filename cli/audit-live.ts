// `eks-guard audit --live`: what runs today, beside what the stacks declare.
import { WORKLOADS } from "../policies/checks/workloads/pods";
import { queriesIn, recording } from "../policies/inventory/reads";
import { auditedSnapshot } from "../policies/inventory/snapshot";
import type { Problem } from "../policies/model/explanation";
import type { Plan } from "../policies/plan/plan";
import { CONFIG_MAP, SECRET } from "../policies/providers/kubernetes/object-kinds";
import { connect } from "../policies/run/cluster-connection";
import { observeAwsAuth } from "../policies/sources/live/aws-auth";
import { liveClusters } from "../policies/sources/live/clusters";
import { gapsOf } from "../policies/sources/live/gaps";
import { API_RESOURCES } from "../policies/sources/live/kinds";
import { clusterReadings, readingOf } from "../policies/sources/live/readings";
import { withAnswers } from "../policies/sources/live/source";

/** The estate with the live objects of each of its clusters. It signs in with this machine's kubeconfig alone. */
export async function withLiveClusters(estate: Plan): Promise<Plan> {
  const state = { connect };
  await Promise.all(
    liveClusters(estate).map((cluster) => observeAwsAuth(estate, readingOf(estate, cluster, state))),
  );
  const listed = await withAnswers(
    estate,
    [...API_RESOURCES.keys()].map((type) => ({ type })),
    state,
  );
  // ConfigMaps and Secrets are listed by namespace, and only where a workload names one that no stack has.
  const snapshot = auditedSnapshot(listed);
  const [, reads] = recording(() =>
    snapshot
      .all(...WORKLOADS)
      .flatMap((workload) =>
        [CONFIG_MAP, SECRET].flatMap((kind) => snapshot.refs(workload, kind).map(snapshot.get)),
      ),
  );
  return withAnswers(listed, queriesIn([reads]), state);
}

/** What could not be read, for the stack that declares the cluster. A cluster that was not read at all is not checked. */
export function liveGapsOf(estate: Plan, stack: string): { problem?: Problem; notices: string[] } {
  const readings = clusterReadings(estate).filter(({ cluster }) => cluster.provider.inStack === stack);
  const [problem] = readings.filter(({ reader }) => reader.problem).flatMap((reading) => gapsOf(reading));
  const others = readings.filter(({ reader }) => !reader.problem).flatMap((reading) => gapsOf(reading));
  return { problem, notices: others.map(({ cause, fix }) => `${cause} Fix: ${fix}`) };
}
