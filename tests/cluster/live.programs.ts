import { awsAuth, k8s, mapRoles } from "../support/building-blocks";
import { join } from "node:path";

export const program = (name, ...args) => ({ file: __filename, path: [name], args });

const providerFor = (kubeconfig, more = {}) => new k8s.Provider("k8s", { kubeconfig, ...more });

export const mapped = (kubeconfig, mappings, enableConfigMapMutable = true) =>
  awsAuth(
    { data: { mapRoles: mapRoles(...mappings) } },
    { provider: providerFor(kubeconfig, { enableConfigMapMutable }) },
  );

/** A ConfigMap in `default`, or a Namespace, for each name. */
export function objects(kubeconfig, kind, names) {
  const provider = providerFor(kubeconfig);
  for (const name of names) new k8s.core.v1[kind](name, { metadata: { name } }, { provider });
}

export function release(kubeconfig, ...rendered) {
  const chart = join(__dirname, "..", "support", "charts", "objects");
  const values = { manifest: rendered.map((each) => JSON.stringify(each)).join("\n---\n") };
  new k8s.helm.v3.Release(
    "shop",
    { name: "shop", chart, values, skipAwait: true },
    { provider: providerFor(kubeconfig) },
  );
}
