import { createHash } from "node:crypto";
import { dump } from "js-yaml";
import {
  admin,
  aws,
  endpoint,
  exec,
  file,
  k8s,
  mapRoles,
  plainCluster,
  pulumi,
} from "../support/building-blocks";

export const idOf = (index) => `p${index}x`;

function certificate(kind, ca) {
  const pem = Buffer.from(ca, "base64").toString();
  if (kind === "file") return { "certificate-authority": "ca.pem" };
  if (kind === "insecure") return { "insecure-skip-tls-verify": true };
  const data = {
    data: ca,
    wrapped: ca.replace(/.{64}/g, "$&\n"),
    commented: Buffer.from(`our CA\n${pem}`).toString("base64"),
  };
  return { "certificate-authority-data": data[kind] };
}

export function kubeconfigOf(settings, server, ca) {
  const { entryName: name, selectedBy } = settings;
  const context = {
    user: "user",
    namespace: settings.namespaceFrom === "context" ? settings.namespace : undefined,
  };
  const cluster = {
    server,
    ...certificate(settings.ca, ca),
    "disable-compression": settings.compression,
    "tls-server-name": settings.tlsName,
    extensions: settings.extension && [{ name: "team", extension: { owner: settings.extension } }],
  };
  return {
    "current-context": selectedBy === "current-context" ? name : "unused",
    contexts: [
      ...[name, "unused"].map((each) => ({ name: each, context: { ...context, cluster: each } })),
      { name: "elsewhere", context: { ...context, cluster: name, namespace: "default" } },
    ],
    clusters: [
      { name: "unused", cluster: { server: `https://127.0.0.1:1/${settings.unusedEntry}` } },
      { name, cluster },
    ],
    users: [
      { name: "user", user: settings.user === "exec" ? exec("v1beta1") : { token: "test-admin-token" } },
    ],
  };
}

function spell(id, kubeconfig, spelling) {
  const json = JSON.stringify(kubeconfig);
  const yaml = dump(JSON.parse(json), { sortKeys: true });
  if (spelling === "path") return file(`${createHash("md5").update(json).digest("hex")}.yaml`, yaml);
  if (spelling === "samePath") return file(`${id}.yaml`, yaml);
  return {
    json,
    yaml,
    crlf: `# saved on Windows\n${yaml}`.replaceAll("\n", "\r\n"),
    bom: `\ufeff${yaml}`,
    object: JSON.parse(json),
  }[spelling];
}

function rolesText({ roles, rolesSpelling }) {
  const mappings = roles?.split(",").filter(Boolean).map(admin);
  if (!mappings) return undefined;
  if (rolesSpelling === "json")
    return JSON.stringify(mappings.map(({ roleArn, ...rest }) => ({ rolearn: roleArn, ...rest })));
  return (rolesSpelling === "commented" ? "# admins\n" : "") + mapRoles(...mappings);
}

export const overridesOf = ({ selectedBy, entryName, namespaceFrom, namespace }) => ({
  context: selectedBy === "context" ? entryName : undefined,
  cluster: selectedBy === "cluster" ? entryName : undefined,
  namespace: namespaceFrom === "provider" ? namespace : undefined,
});

function declareProvider(id, pair, settings, input) {
  const ca = process.env.TEST_CA;
  const eksCluster =
    pair.onEksCluster &&
    plainCluster(
      {
        name: `${id}-${settings.eksName}`,
        tags: { tag: settings.eksTag },
        accessConfig: { authenticationMode: settings.eksMode },
      },
      {},
      `${id}-eks`,
    );
  const server = pulumi.output(eksCluster ? eksCluster.endpoint : endpoint(`-${id}${settings.server}`));
  const spelt = (each) => server.apply((url) => spell(id, kubeconfigOf(each, url, ca), each.spelling));
  const worst = { ...settings, namespace: "default", spelling: "json" };
  const { context, cluster, namespace } = overridesOf(settings);
  const args = {
    kubeconfig: input("kubeconfig", spelt(settings), spelt(worst)),
    context: input("context", context, "elsewhere"),
    cluster,
    namespace: input("providerNamespace", namespace, "default"),
    enableConfigMapMutable: input("mutable", settings.mutable, false),
    enableServerSideApply: settings.serverSide,
    clusterIdentifier: input("identifier", settings.identifier, "hostile"),
  };
  return new k8s.Provider(`${id}-${settings.providerName}`, args, {
    aliases: pair.providerAliased ? [{ name: `${id}-${pair.before.providerName}` }] : [],
  });
}

function declare(id, pair, settings) {
  const upstream = settings.unknown.length > 0 && new aws.sns.Topic(`${id}-upstream`);
  /** A value, made secret or unknown if the settings ask for that at this position. */
  const input = (position, value, worst = value) => {
    const late = settings.unknown.includes(position)
      ? upstream.arn.apply(() => (pair.hostile ? worst : value))
      : value;
    return value !== undefined && settings.secret.includes(position) ? pulumi.secret(late) : late;
  };
  const provider = pair.onDefaultProvider ? undefined : declareProvider(id, pair, settings, input);
  if (settings.removed) return;

  const metadata = {
    name: input("objectName", settings.objectName, "hostile"),
    namespace: settings.namespaceFrom === "metadata" ? settings.namespace : undefined,
    labels: { team: input("label", settings.label, "hostile"), app: "test" },
    annotations: { "pulumi.com/patchForce": "true", note: settings.annotation },
  };
  const worstRoles = mapRoles(admin("hostile"));
  const data = {
    mapRoles: input("mapRoles", rolesText(settings), worstRoles),
    mapUsers: settings.users && dump([{ userarn: `arn:aws:iam::111122223333:user/${settings.users}` }]),
  };
  const inputs = {
    metadata: input("metadata", metadata, { ...metadata, name: "hostile" }),
    data: input("data", data, { mapRoles: worstRoles, mapUsers: "[]" }),
    binaryData: settings.binaryData && { note: settings.binaryData },
    immutable: input("immutable", settings.immutable, true),
  };
  const { before } = pair;
  const oldType = `${before.parent ? `acme:index:${before.parent}$` : ""}kubernetes:core/v1:ConfigMap`;
  const listed = (path) => (path ? [path] : undefined);
  new k8s.core.v1.ConfigMap(`${id}-${settings.name}`, inputs, {
    provider,
    parent: settings.parent && new pulumi.ComponentResource(`acme:index:${settings.parent}`, `${id}-parent`),
    aliases: pair.aliased ? [`urn:pulumi:dev::infra::${oldType}::${id}-${before.name}`] : [],
    protect: settings.protect,
    retainOnDelete: settings.retainOnDelete,
    deleteBeforeReplace: settings.deleteBeforeReplace,
    ignoreChanges: listed(settings.ignoreChanges),
    replaceOnChanges: listed(settings.replaceOnChanges),
  });
}

/** One program for many pairs, each with the settings given for it. */
export function program(pairs, settings) {
  file("ca.pem", Buffer.from(process.env.TEST_CA, "base64"));
  pairs.forEach((pair, index) => declare(idOf(index), pair, settings[index]));
}
