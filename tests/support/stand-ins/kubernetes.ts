// A stand-in for the Kubernetes plugin. Its diff is a rough copy, so that previews read right; `test:cluster` is the judge.
import { resolve } from "node:path";
import { loadAll } from "js-yaml";
import { render } from "./helm.cjs";
import { UNKNOWN } from "./provider-server";

const CLUSTER_WIDE =
  /:(?:Namespace|PersistentVolume|CustomResourceDefinition|NodePool|NodeClass|PriorityClass)$/;
const isRelease = (type) => type.endsWith(":Release");

/** What a chart holds, as the provider lists it. */
function resourceNames({ chart, name, values }, folder) {
  const text = render(resolve(folder, chart), name, values);
  const names = {};
  for (const { kind, apiVersion, metadata } of loadAll(text).filter(Boolean) as any[]) {
    const group = apiVersion.includes("/") ? `.${apiVersion.split("/")[0]}` : "";
    (names[`${kind}${group}/${apiVersion}`] ??= []).push(
      [metadata.namespace ?? [], metadata.name].flat().join("/"),
    );
  }
  return names;
}

export function kubernetesStandIn(folder = ".") {
  const outputsOf = (inputs) =>
    inputs.chart ? { ...inputs, resourceNames: resourceNames(inputs, folder) } : inputs;
  let mutable = false;
  let namespace = "default";
  return {
    configure: (config) => {
      mutable = config.enableConfigMapMutable === "true";
      namespace = config.namespace ?? namespace;
    },
    diffConfig: (_, news) => (news.kubeconfig === UNKNOWN ? ["kubeconfig"] : []),
    check({ name, type }, _, news) {
      const filled = { name: `${name}-0a1b2c`, ...(!CLUSTER_WIDE.test(type) && { namespace }) };
      if (isRelease(type)) return { ...filled, ...news };
      const marks = !news.metadata?.name && { annotations: { "pulumi.com/autonamed": "true" } };
      return { ...news, metadata: { ...filled, ...marks, ...news.metadata } };
    },
    diff: ({ type }, changed) =>
      type.endsWith(":ConfigMap") && changed.includes("data") && !mutable
        ? { replaces: ["data"], deleteFirst: true }
        : {},
    create({ type }, inputs) {
      const named = isRelease(type) ? inputs : inputs.metadata;
      return { id: [named.namespace ?? [], named.name].flat().join("/"), outputs: outputsOf(inputs) };
    },
    update: (_, news) => outputsOf(news),
    read: (_, __, state) => state,
    invoke: (_, { text }) => ({ result: loadAll(text) }),
  };
}
