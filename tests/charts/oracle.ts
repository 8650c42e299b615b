// What a Helm upgrade did, from the API server alone. It shares no code with `policies/`.
const PATHS = {
  claims: "api/v1/%/persistentvolumeclaims",
  services: "api/v1/%/services",
  configmaps: "api/v1/%/configmaps",
  secrets: "api/v1/%/secrets",
  accounts: "api/v1/%/serviceaccounts",
  deployments: "apis/apps/v1/%/deployments",
  sets: "apis/apps/v1/%/statefulsets",
  daemons: "apis/apps/v1/%/daemonsets",
  crds: "apis/apiextensions.k8s.io/v1/customresourcedefinitions",
};

export async function readNamespace(api, namespace) {
  const isOwn = ({ metadata }) =>
    !metadata.deletionTimestamp && metadata.annotations?.["meta.helm.sh/release-namespace"] === namespace;
  const live: any = {};
  for (const [kind, path] of Object.entries(PATHS))
    live[kind] = (await api.call("GET", `/${path.replace("%", `namespaces/${namespace}`)}`)).items.filter(
      isOwn,
    );
  return live;
}

const workloadsOf = (live) => [...live.deployments, ...live.sets, ...live.daemons];
const hasPods = (live, { spec: { selector = {} } }) =>
  workloadsOf(live).some(({ spec }) =>
    Object.entries(selector).every(([key, value]) => spec.template.metadata.labels[key] === value),
  );

export function harmsOf(before, after): string[] {
  const now = (kind, { metadata }) => after[kind].find((each) => each.metadata.name === metadata.name);
  const gone = (kind) => before[kind].filter((each) => !now(kind, each));
  const isNamed = ({ metadata }) =>
    JSON.stringify(workloadsOf(after).map(({ spec }) => spec.template.spec)).includes(
      `ame":"${metadata.name}"`,
    );
  const harms = {
    "a claim is gone": gone("claims"),
    "a CRD is gone": gone("crds"),
    "a StatefulSet leaves its volumes": gone("sets").filter(({ spec }) => spec.volumeClaimTemplates?.length),
    "a load balancer is gone": gone("services").filter(({ spec }) => spec.type === "LoadBalancer"),
    "a Service selects no pods": before.services.filter(
      (each) => hasPods(before, each) && now("services", each) && !hasPods(after, now("services", each)),
    ),
    "pods name something that is gone": ["configmaps", "secrets", "accounts"].flatMap(gone).filter(isNamed),
  };
  return Object.entries(harms).flatMap(([harm, objects]) => (objects.length > 0 ? harm : []));
}
