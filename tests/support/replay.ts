// Calls the policies as the SDK does, with no engine: for the cases that need other versions, types or a clock.
import { delimiter, join } from "node:path";
import { unknownCheckingProxy } from "@pulumi/policy";
import * as sdk from "@pulumi/policy/deserialize";
import { catalogue } from "../../policies/catalogue";
import { Plan } from "../../policies/plan/plan";
import { providersFor } from "../../policies/own/registry";
import { providers as ownProviders } from "../../policies/providers";
import { toPolicies } from "../../policies/crossguard/policies";
import { patchDeserialiser } from "../../policies/crossguard/sdk-deserialiser";
import { SIGNATURE_KEY, SIGNATURES } from "../../policies/model/decode";
import { readCommandLine } from "../../policies/run/command-line";
import { EngineSteps } from "../../policies/run/engine-steps";
import { flagsOf, UNSEEN_FLAGS } from "../../policies/run/flags";
import { readExports } from "../../policies/run/state-reader";
import { kubeconfig } from "./building-blocks";
import { urnOf } from "./stack";
import { BACKEND_CLI, standInBackend } from "./stand-ins/backend";
import { SOME_CA } from "./tiers";
import { refuseUnknown } from "./known-names";

import { standInConnect } from "./stand-ins/cluster";
import { assertSays, isViolation, isWarned } from "./says";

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
export const ec2 = (kind, name, inputs = {}, more = {}) =>
  resource(`aws:ec2/${kind[0].toLowerCase()}${kind.slice(1)}:${kind}`, name, inputs, more);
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
export const objectInWeb = (type, name, spec) =>
  resource(
    `kubernetes:${type}`,
    name,
    { metadata: { name, namespace: "web" }, spec },
    { id: `web/${name}`, ...on(k8sProvider()) },
  );
export const policyList = (roleName, ...policyArns) =>
  resource("aws:iam/rolePolicyAttachmentsExclusive:RolePolicyAttachmentsExclusive", "only", {
    roleName,
    policyArns,
  });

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

export const secret = {
  is: (value) => value?.[SIGNATURE_KEY] === SIGNATURES.secret,
  inState: (value) => ({ [SIGNATURE_KEY]: SIGNATURES.secret, plaintext: JSON.stringify(value) }),
  onWire: (value) => ({ [SIGNATURE_KEY]: SIGNATURES.secret, value }),
};

/** Reads these resources through stand-in exports, which show a secret only when asked to. */
const stateOf = (resources, canDecrypt = true, providers = ownProviders) =>
  readExports(async (showSecrets) => {
    if (!resources) return { problem: { cause: "the export failed.", fix: "fix it." } };
    if (showSecrets && !canDecrypt) return { problem: { cause: "no passphrase.", fix: "give one." } };
    const sealed = (_, value) =>
      secret.is(value) && !showSecrets ? { [SIGNATURE_KEY]: SIGNATURES.secret, ciphertext: "v1:" } : value;
    return { json: JSON.stringify({ version: 3, deployment: { resources: withRoot(resources) } }, sealed) };
  }, providers);

export const unpatchedDeserialiser = sdk.deserializeProperties;
patchDeserialiser();

/** Every finding that this process has seen, as `<policy> <id>`. An id loses what follows a colon. */
export const seenFindings = new Set<string>();

/** Every outcome since it was last emptied. */
export const recentOutcomes = [];

export function shown({ urn, type, provider, parent, opts }, props, deserialise = sdk.deserializeProperties) {
  const providerUrn = provider?.slice(0, provider.lastIndexOf("::"));
  const struct = { toJavaScript: () => JSON.parse(JSON.stringify(props ?? {})) };
  return {
    urn,
    type,
    name: urn.split("::").slice(3).join("::"),
    props: unknownCheckingProxy(deserialise(struct, false)),
    opts: { aliases: [], ignoreChanges: [], parent, ...opts },
    provider: providerUrn && { urn: providerUrn },
  };
}

const RUN_SETTINGS = ["mode", "args", "env", "runtime", "cliVersion", "directory"];

/** `args` is the command line, or null if the pack cannot see it. */
function runOf({
  mode = "preview",
  args = [mode === "update" ? "up" : "preview"],
  env = {},
  runtime = "nodejs",
  cliVersion = "3.277.0",
  directory = ".",
}: Record<string, any>): any {
  const line = args ? readCommandLine(args) : undefined;
  const flags = line ? flagsOf(line, env, false) : UNSEEN_FLAGS;
  const engine = line && { pid: 0, executable: "pulumi", directory };
  const project = { runtime, programDirectory: directory };
  const PATH = [join(__dirname, "stand-ins", "bin"), process.env.PATH].join(delimiter);
  return {
    mode,
    env: { PATH, ...env },
    executable: BACKEND_CLI,
    flags,
    line,
    engine,
    directory,
    project,
    cliVersion: () => cliVersion,
  };
}

export function stepsOf(events) {
  const steps = new EngineSteps();
  for (const event of events) steps.add(event);
  return steps;
}

/** The plan of a run that has been shown nothing yet. */
export const planOf = async (settings) =>
  new Plan(ownProviders, runOf(settings), await stateOf(settings.deployed));

/**
 * `atEnd` is false if the program crashes. `deployed` is null if the export fails. `ownPreview` stands in for the result
 * of the pack's own preview. `stacks` are the backend's others. `cluster` is a `StandInCluster`, or null for one that cannot
 * be reached: without it, the live source is off. What is not named here is for `runOf`.
 */
export async function replay({
  deployed = [],
  program,
  atEnd = withRoot(program),
  later = deployed,
  canDecrypt = true,
  config = {},
  rules = catalogue,
  only = undefined,
  overlapping = false,
  deserialise = undefined,
  now = Date.now(),
  stackWaivers = undefined,
  engineEvents = undefined,
  ownPreview = { result: "not-run", problem: { cause: "a replay has no CLI.", fix: "use one." } },
  stacks = {},
  cluster = undefined,
  ...settings
}: Record<string, any>) {
  const names = rules.map(({ name }) => name);
  refuseUnknown("policy", [only ?? [], Object.keys(config)].flat(), [...names, "all"]);
  refuseUnknown("option of replay", Object.keys(settings), RUN_SETTINGS);
  // A policy with a source reports what the checks of the others find there. So those run too, and are not heard.
  const heard = [only ?? names].flat();
  const hasSource = rules.some(({ name, source }) => source && heard.includes(name));
  const backend = hasSource && standInBackend(stacks);
  const run = runOf({ ...settings, env: { ...backend?.env, ...settings.env } });
  const providers = providersFor(rules);
  const result = {
    findings: [],
    warnings: [],
    outcomes: [],
    orders: [],
    impact: undefined,
    calls: 0,
    decryptions: 0,
  };
  const levelOf = ({ name, enforcementLevel }) =>
    (typeof config[name] === "string" ? config[name] : config[name]?.enforcementLevel) ??
    config.all ??
    enforcementLevel;
  let exported = deployed;
  let decrypted = undefined;
  const decrypt = async () => {
    result.decryptions++;
    const json = JSON.stringify({ version: 3, deployment: { resources: withRoot(exported) } });
    return canDecrypt
      ? readExports(async () => ({ json }), providers)
      : { problem: { cause: "no passphrase.", fix: "give one." } };
  };
  const policies = toPolicies(rules, {
    providers,
    observe(entries) {
      result.outcomes.push(...entries.filter((entry) => "rule" in entry));
      result.impact ??= entries.find((entry) => entry.status === "impact")?.impact;
    },
    readState: () =>
      ({
        run,
        state: run.mode === "audit" ? Promise.resolve({}) : stateOf(deployed, canDecrypt, providers),
        decrypted: () => (decrypted ??= decrypt()),
        connect: cluster?.connect ?? standInConnect(cluster),
        readAgain: async () => (later ? stateOf(later, true, providers) : { problem: {} }),
      }) as any,
    warn: (message) => result.warnings.push(message),
    now: () => now,
    isMandatory: (name) =>
      levelOf({ name, enforcementLevel: rules.find((rule) => rule.name === name).level }) === "mandatory",
    stackWaivers: () => stackWaivers,
    readEngineSteps: engineEvents && (async () => stepsOf(engineEvents)),
    preview: async (order) => (result.orders.push(order), ownPreview),
  })
    .filter(({ name }) => name !== "live-cluster-readable" || cluster !== undefined)
    .filter(
      (policy: any) =>
        (only && heard.includes(policy.name)) || ((!only || hasSource) && levelOf(policy) !== "disabled"),
    );

  const call = (policy, callback, given) => {
    result.calls++;
    const report = (message, urn = given.urn) =>
      result.findings.push({ policy: policy.name, level: levelOf(policy), message, urn });
    const own = { ...(typeof config[policy.name] === "object" && config[policy.name]) };
    delete own.enforcementLevel;
    return callback({ ...given, getConfig: () => own }, report);
  };
  const analyse = async (each) => {
    for (const policy of policies)
      for (const callback of policy.validateResource as any)
        await call(policy, callback, shown(each, each.inputs, deserialise));
  };
  if (overlapping) await Promise.all(withRoot(program).map(analyse));
  else for (const each of withRoot(program)) await analyse(each);
  // By the end of an update, state holds its result.
  if (run.mode === "update") exported = program;
  const resources = (atEnd || []).map((each) => ({
    ...shown(each, each.outputs),
    parent: each.parent && { urn: each.parent },
    dependencies: (each.dependencies ?? []).map((urn) => ({ urn })),
    propertyDependencies: Object.fromEntries(
      Object.entries<string[]>(each.propertyDependencies ?? {}).map(([input, urns]) => [
        input,
        (urns ?? []).map((urn) => ({ urn })),
      ]),
    ),
  }));
  for (const policy of atEnd ? policies : [])
    if (policy.validateStack) await call(policy, policy.validateStack, { resources });
  result.findings = result.findings.filter(({ policy }) => heard.includes(policy));
  result.outcomes = result.outcomes.filter(({ rule }) => heard.includes(rule));
  result.warnings = result.warnings.filter((warning) => {
    const policy = /^eks-guard: ([a-z0-9-]+)[: ]/.exec(warning)?.[1];
    return !names.includes(policy) || heard.includes(policy);
  });
  for (const outcome of result.outcomes.filter((each) => each.id)) {
    seenFindings.add(`${outcome.rule} ${outcome.id.split(":")[0]}`);
    recentOutcomes.push(outcome);
  }
  return {
    ...result,
    backendCalls: backend ? backend.remove() : [],
    text: result.findings.map(({ message }) => message).join("\n"),
    warned: result.warnings.flatMap(
      (warning) => /^eks-guard: ([a-z0-9-]+): .* Cause: /.exec(warning)?.[1] ?? [],
    ),
  };
}

/** In a table of cases: the rule says this, and only as a warning. */
export const warns = (pattern) => ({ warning: pattern });

/** Declares a test for each case of one rule: `[title, deployed, program, what it must say or false, other settings]`. */
export function testCases(test, only, cases) {
  for (const [title, deployed, program, expected, settings] of cases) {
    test.serial(`${only}: ${title}`, async (t) => {
      const heard = settings?.cluster ? [only, "live-cluster-readable"] : only;
      const { text, warnings, warned, outcomes } = await replay({
        deployed,
        program,
        only: heard,
        ...settings,
      });
      if (expected && !expected.warning) return assertSays(t, expected, text, outcomes.filter(isViolation));
      t.is(text, "");
      if (expected) assertSays(t, expected.warning, warnings.join("\n"), outcomes.filter(isWarned));
      else t.deepEqual(warned, []);
    });
  }
}
