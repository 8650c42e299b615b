import { aws, aws7, ca, chart, k8s, kubeconfig, pulumi } from "../../support/building-blocks";
import { choicesOf, subjectsOf } from "./pairs";

/** `run` keeps the names of two stacks apart, since they share an account and a cluster. */
export const idOf = (run, index) => `${run}-p${index}x`;

/** What pairs refer to. `rebuilt` is deleted before it is replaced, and `newcomer` is made by the change. */
function awsSurroundings(run, major, isChanged) {
  const sdk = major === 7 ? aws7 : aws;
  const provider = new sdk.Provider("aws", { region: "us-west-2", skipCredentialsValidation: true });
  const parameter = (name, more = {}) =>
    new sdk.ssm.Parameter(name, { type: "String", insecureValue: "x", ...more }, { provider });
  const assumeRolePolicy = JSON.stringify({ Version: "2012-10-17", Statement: [] });
  return {
    sdk,
    provider,
    roles: ["a", "b"].map(
      (name) => new sdk.iam.Role(`role-${name}`, { assumeRolePolicy }, { provider }).name,
    ),
    vpcs: ["a", "b"].map(
      (name) => new sdk.ec2.Vpc(`vpc-${name}`, { cidrBlock: "10.0.0.0/16" }, { provider }).id,
    ),
    rebuilt: new sdk.iam.Role(
      "rebuilt",
      { name: `${run}-rebuilt`, path: isChanged ? "/new/" : "/", assumeRolePolicy },
      { provider },
    ).name,
    newcomer: isChanged && parameter("newcomer").id,
  };
}

function kubernetesSurroundings(run, serverSide, isChanged) {
  const entry = { server: process.env.TEST_API_SERVER, "certificate-authority-data": ca() };
  const provider = new k8s.Provider("k8s", {
    kubeconfig: kubeconfig(entry),
    enableServerSideApply: serverSide,
  });
  const map = (name, data) =>
    new k8s.core.v1.ConfigMap(
      name,
      { metadata: { name: `${run}-${name}` }, immutable: false, data },
      { provider },
    );
  const template = (kind) => `apiVersion: v1\nkind: ${kind}\nmetadata: { name: "{{ .Release.Name }}" }\n`;
  return {
    sdk: k8s,
    provider,
    charts: [chart("one", template("ConfigMap")), chart("two", template("ServiceAccount"))],
    rebuilt: map("rebuilt", { version: isChanged ? "2" : "1" }).metadata.name,
    newcomer: isChanged && map("newcomer", {}).id,
  };
}

function changeAt(inputs, path, change) {
  const keys = path.split(".");
  const holder = keys.slice(0, -1).reduce((outer, key) => (outer[key] ??= {}), inputs);
  holder[keys.at(-1)] = change(holder[keys.at(-1)]);
}

function inputsOf(pair, choices, isChanged, { rebuilt, newcomer }) {
  const inputs = {};
  const positions = { ...pair.before, ...(isChanged && Object.fromEntries(pair.edits)) };
  for (const [key, position] of Object.entries<number>(positions)) {
    const value = choices[key][position];
    for (const [path, each] of key.startsWith("+") ? Object.entries(value ?? {}) : [[key, value]])
      if (each !== undefined) changeAt(inputs, path, () => each);
  }
  const wrap = (path, change) => {
    const isGiven = path?.split(".").reduce((outer, key) => outer?.[key], inputs) !== undefined;
    if (isGiven) changeAt(inputs, path, change);
  };
  wrap(pair.secret, (value) => pulumi.secret(value));
  wrap(pair.derived, (value) => rebuilt.apply(() => value));
  if (isChanged) wrap(pair.unknown, (value) => newcomer.apply(() => value));
  return inputs;
}

function declare(subject, pair, id, isChanged, shared) {
  const fate = isChanged ? pair.fate : undefined;
  if (fate === "removed") return;
  const inputs = inputsOf(pair, choicesOf(subject, id, shared), isChanged, shared);
  const { sdk, provider } = shared;
  const { clusterName, principalArn } = inputsOf(
    { before: pair.before },
    choicesOf(subject, id, shared),
    false,
    shared,
  ) as any;
  const entry =
    pair.subject === "accessPolicy" &&
    new sdk.eks.AccessEntry(`entry-of-${id}`, { clusterName, principalArn }, { provider });
  const hasOption = pair.replaceOnChanges && pair.replaceOnChanges.when !== (isChanged ? "before" : "after");
  const Type = subject.type.split(".").reduce((module, name) => module[name], sdk);
  new Type(fate === "renamed" || fate === "aliased" ? `${id}-renamed` : id, inputs, {
    provider,
    dependsOn: entry ? [entry] : [],
    aliases: fate === "aliased" ? [{ name: id }] : [],
    ignoreChanges: pair.ignoreChanges && [pair.ignoreChanges],
    replaceOnChanges: hasOption ? [pair.replaceOnChanges.path] : undefined,
    deleteBeforeReplace: pair.deleteBeforeReplace,
    retainOnDelete: pair.retainOnDelete,
  });
}

/** One program for many pairs. `skipped` are left out of it, and `unchanged` stay as they are deployed. */
export function program({ mode, pairs, run, isChanged, skipped, unchanged }) {
  const shared = mode.majors
    ? awsSurroundings(run, mode.majors[isChanged ? 1 : 0], isChanged)
    : kubernetesSurroundings(run, mode.serverSide, isChanged);
  pairs.forEach((pair, index) => {
    const changes = isChanged && !unchanged.includes(index);
    if (!skipped.includes(index))
      declare(subjectsOf(mode)[pair.subject], pair, idOf(run, index), changes, { ...shared, index });
  });
}
