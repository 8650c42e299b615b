import {
  endpoint,
  exec,
  file,
  kubeconfig,
  kubeconfigFor,
  kubeconfigObject,
  later,
  provider,
  pulumi,
  settings,
} from "../../support/building-blocks";
import { onBothClis, type Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "k8s-provider-not-replaced";
const on = (args = {}) => settings({ provider: provider(args) });
const elsewhere = () => kubeconfig({ server: endpoint("-b") });
const watch: Scenario["watch"] = ["default", "settings"];

function withContext(context) {
  const config = kubeconfigObject();
  config.contexts.push({ name: "staging", context: { cluster: "staging", user: "main" } });
  config.clusters.push({
    name: "staging",
    cluster: { ...config.clusters[0].cluster, server: endpoint("-b") },
  });
  return on({ kubeconfig: JSON.stringify(config), context });
}

/** Two stacks beside this one, each with the kubeconfig of a cluster as an output. */
async function otherStacks(stack) {
  for (const name of ["blue", "green"]) {
    await stack.must("stack", "init", name);
    const outputs = {
      kubeconfig: kubeconfigFor({
        account: { ...stack.account, endpoint: `${stack.account.endpoint}-${name}` },
      }),
    };
    const type = "pulumi:pulumi:Stack";
    await stack.editState((_, deployment) => {
      deployment.resources = [
        { urn: `urn:pulumi:${name}::infra::${type}::infra-${name}`, type, custom: false, outputs },
      ];
    });
  }
  await stack.must("stack", "select", "dev");
  await stack.deploy({ file: __filename, path: ["fromStack"], args: ["blue"] });
}
export const fromStack = (name, output = "kubeconfig") =>
  on({
    kubeconfig: new pulumi.StackReference("cluster", { name: `organization/infra/${name}` }).getOutput(
      output,
    ),
  });

export const onDefault = (version) => settings({ version });
const config = (stack, suffix) =>
  stack.must(
    "config",
    "set",
    "--plaintext",
    "kubernetes:kubeconfig",
    kubeconfigFor({ account: { ...stack.account, endpoint: stack.account.endpoint + suffix } }),
  );

export const scenarios: Record<string, Scenario> = {
  "it points at another cluster": {
    before: on,
    after: () => on({ kubeconfig: elsewhere() }),
    findings: { [RULE]: says("replaced", "1", "ConfigMap", '"settings"') },
    fix: () => on(),
    live: "gone",
    watch,
  },
  "it points at another cluster behind a constant clusterIdentifier": {
    before: () => on({ clusterIdentifier: "prod" }),
    after: () => on({ clusterIdentifier: "prod", kubeconfig: elsewhere() }),
    findings: { [RULE]: says("other-server", "clusterIdentifier") },
    live: "kept",
    watch,
    fix: "undo",
  },
  "only the user changes": {
    before: on,
    after: () => on({ kubeconfig: kubeconfig({}, exec("v1beta1")) }),
    live: "kept",
    watch,
  },
  "the kubeconfig is unknown": {
    before: on,
    after: () => on({ kubeconfig: later(kubeconfig()) }),
    live: "kept",
    watch,
  },
  "it has no resources": { before: provider, after: () => provider({ kubeconfig: elsewhere() }) },
  "the default provider changes its version and its cluster at once": {
    inProcess: false,
    standInsOnly: true,
    async meanwhile(stack) {
      await config(stack, "");
      await stack.deploy({ file: __filename, path: ["onDefault"], args: ["4.24.0"] });
      await config(stack, "-b");
    },
    after: () => onDefault("4.25.0"),
    findings: { [RULE]: /its 1 resource[^]*restore server/ },
    fixFirst: (stack) => config(stack, ""),
    fix: "again",
  },
  "the default provider loses its kubeconfig": {
    inProcess: false,
    standInsOnly: true,
    async meanwhile(stack) {
      await config(stack, "");
      await stack.deploy({ file: __filename, path: ["onDefault"] });
      await stack.must("config", "rm", "kubernetes:kubeconfig");
    },
    after: () => settings({}),
    findings: { [RULE]: /no longer has kubernetes:kubeconfig/ },
    fixFirst: (stack) => config(stack, ""),
    fix: "again",
  },
  ...onBothClis({
    "it loses its kubeconfig to a misspelt stack output": {
      inProcess: false,
      standInsOnly: true,
      meanwhile: otherStacks,
      after: () => fromStack("blue", "kubeConfig"),
      findings: { [RULE]: /to whichever cluster[^]*lost its kubeconfig, which came from a stack reference/ },
      fix: () => fromStack("blue"),
    },
    "it loses its kubeconfig, and takes the one in $KUBECONFIG": {
      before: on,
      after: () => [file("ambient.json", elsewhere()), on({ kubeconfig: undefined })],
      options: { env: { KUBECONFIG: "ambient.json" } },
      findings: { [RULE]: says("replaced", "KUBECONFIG") },
      fix: "undo",
    },
    "it has no kubeconfig, and loses its context": {
      standInsOnly: true,
      before: () => on({ kubeconfig: undefined, context: "prod" }),
      after: () => on({ kubeconfig: undefined }),
      findings: { [RULE]: says("ambient") },
      fix: "undo",
    },
    "an object moves to the default provider": {
      standInsOnly: true,
      before: on,
      after: () => [provider(), settings({})],
      findings: { [RULE]: says("ambient", '"settings"', '"k8s"') },
      fix: "undo",
    },
    "its context changes": {
      before: () => withContext("main"),
      after: () => withContext("staging"),
      findings: { [RULE]: says("replaced") },
      fix: "undo",
    },
    "its stack reference changes": {
      inProcess: false,
      meanwhile: otherStacks,
      after: () => fromStack("green"),
      findings: { [RULE]: /came from stack reference "cluster"[^]*If it has changed for good/ },
      fix: (printed) => fromStack(/point the reference at stack organization\/infra\/(\w+)/.exec(printed)[1]),
    },
  }),
};
