// Calls the policies as the SDK does, with no engine: for the cases that need other versions, types or a clock.
import { unknownCheckingProxy } from "@pulumi/policy";
import { catalogue } from "../../policies/catalogue";
import { toPolicies } from "../../policies/crossguard/policies";
import { parseDeployment } from "../../policies/stack/deployment";
import { parseFlags } from "../../policies/stack/flags";
import { kubeconfig } from "./building-blocks";
import { urnOf } from "./stack";
import { SOME_CA } from "./tiers";

export { UNKNOWN } from "./stand-ins/provider-server";
export const EKS_SERVER = "https://ABC.gr7.us-west-2.eks.amazonaws.com";

/** A resource as state holds it. As part of a program it may also have `opts`. */
export const resource = (type, name, inputs = {}, more: Record<string, any> = {}) => ({
  urn: urnOf(type, name),
  type,
  id: name,
  inputs,
  outputs: inputs,
  ...more,
});
export const on = (provider) => ({ provider: `${provider.urn}::id` });

export const eksKubeconfig = (entry = {}, user?) =>
  kubeconfig({ server: EKS_SERVER, "certificate-authority-data": SOME_CA, ...entry }, user);
export const k8sProvider = (inputs = {}, name = "k8s", more = {}) =>
  resource(
    "pulumi:providers:kubernetes",
    name,
    { kubeconfig: eksKubeconfig(), version: "4.25.0", ...inputs },
    more,
  );
export const awsAuthMap = (mapRoles, more = {}, inputs = {}) =>
  resource(
    "kubernetes:core/v1:ConfigMap",
    "auth",
    { metadata: { name: "aws-auth", namespace: "kube-system" }, data: { mapRoles }, ...inputs },
    { id: "kube-system/aws-auth", ...on(k8sProvider()), ...more },
  );
export const eksCluster = (inputs = {}, more = {}, type = "aws:eks/cluster:Cluster") =>
  resource(
    type,
    "prod",
    { name: "prod", ...inputs },
    {
      outputs: { name: "prod", ...inputs, endpoint: EKS_SERVER, certificateAuthority: { data: SOME_CA } },
      ...more,
    },
  );

const ROOT = resource("pulumi:pulumi:Stack", "infra-dev");
const withRoot = (resources) =>
  resources[0]?.type === ROOT.type
    ? resources
    : [ROOT, ...resources.map((each) => ({ parent: ROOT.urn, ...each }))];
const stateOf = (resources) => ({
  resources: parseDeployment(JSON.stringify({ version: 3, deployment: { resources: withRoot(resources) } })),
});

function shown({ urn, type, provider, parent, opts }, props) {
  const providerUrn = provider?.slice(0, provider.lastIndexOf("::"));
  return {
    ...{ urn, type, name: urn.split("::").slice(3).join("::"), props: unknownCheckingProxy(props ?? {}) },
    opts: { aliases: [], ignoreChanges: [], parent, ...opts },
    provider: providerUrn && { urn: providerUrn },
  };
}

export async function replay({
  deployed = [],
  program,
  later = deployed,
  mode = "preview",
  args = [],
  env = {},
  runtime = "nodejs",
  config = {},
  only = undefined,
  now = Date.now(),
}: Record<string, any>) {
  const run = {
    mode,
    env,
    flags: parseFlags(args, env, false),
    directory: ".",
    project: { runtime, programDirectory: "." },
  };
  const result = { findings: [], warnings: [], calls: 0 };
  const policies = toPolicies(catalogue, {
    readState: () =>
      ({
        run,
        state: Promise.resolve(stateOf(deployed)),
        readAgain: async () => (later ? stateOf(later) : { problem: {} }),
      }) as any,
    warn: (message) => result.warnings.push(message),
    now: () => now,
  }).filter(({ name, enforcementLevel }) => (only ? name === only : enforcementLevel !== "disabled"));

  const call = (policy, callback, given) => {
    result.calls++;
    const report = (message, urn = given.urn) => result.findings.push({ policy: policy.name, message, urn });
    return callback({ ...given, getConfig: () => config[policy.name] ?? {} }, report);
  };
  const resources = withRoot(program);
  for (const each of resources) {
    for (const policy of policies)
      for (const callback of policy.validateResource as any)
        await call(policy, callback, shown(each, each.inputs));
  }
  const atEnd = resources.map((each) => ({
    ...shown(each, each.outputs),
    dependencies: (each.dependencies ?? []).map((urn) => ({ urn })),
  }));
  for (const policy of policies)
    if (policy.validateStack) await call(policy, policy.validateStack, { resources: atEnd });
  return { ...result, text: result.findings.map(({ message }) => message).join("\n") };
}

/** Declares a test for each case of one rule: `[title, deployed, program, what it must say or false, other settings]`. */
export function testCases(test, only, cases) {
  for (const [title, deployed, program, expected, settings] of cases) {
    test(`${only}: ${title}`, async (t) => {
      const { text } = await replay({ deployed, program, only, ...settings });
      if (expected) t.regex(text, expected);
      else t.is(text, "");
    });
  }
}
