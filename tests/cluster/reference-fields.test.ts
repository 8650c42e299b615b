// Each field of the API server's own schema that names another object is followed, or excused here with a reason.
import test from "ava";
import { providers } from "../../policies/providers";
import { startApiServer } from "../support/cluster/api-server";
import { readSchema } from "../support/cluster/openapi";

/** The schema does not mark references. Kubernetes' conventions name them like this. */
const FIELD = /(?:Name|Names|Ref|Refs|Reference)$/;
const DEFINITION =
  /(?:Reference|KeySelector|EnvSource|ServiceBackend|(?:ConfigMap|Secret)(?:VolumeSource|Projection))$/;

const EXCUSED: Record<string, RegExp> = {
  "a controller writes these kinds, and keeps them true":
    /^(?:TokenRequest|Binding|Endpoints|EndpointSlice|Event|IPAddress|ResourceSlice|CSIStorageCapacity|VolumeAttachment|ReplicaSet)\./,
  "its pods run once, or are judged as the cluster shows them":
    /^(?:Job|Pod|PodTemplate|ReplicationController)\./,
  "it names no object":
    /\.(?:fieldRef|fileKeyRef|resourceFieldRef|resourceNames?|extendedResourceName|runAsUserName|containerName|scopeName|shortNames|signerName|driverName|schedulerName|externalName)$/,
  "no template may have it": /\.ephemeralContainers\./,
  "EKS has no such volumes":
    /\.(?:azureDisk|azureFile|cephfs|cinder|flexVolume|flocker|gcePersistentDisk|iscsi|rbd|scaleIO|storageos|vsphereVolume)\./,
  "it is read only when the volume is made":
    /\.(?:dataSource|dataSourceRef|volumeAttributesClassName)$|^PersistentVolume\.spec\.storageClassName$/,
  "k8s-data-not-lost reports the loss of a volume or a claim, whoever names it":
    /\.spec\.(?:volumeName|claimRef)$/,
  "nothing needs the Secrets that an account lists": /^ServiceAccount\.secrets$/,
  "admission.check.ts looks it up among the live nodes": /\.nodeName$/,
  "not followed: the Secrets of a volume's driver": /^PersistentVolume\.spec\.csi\./,
  "not followed: devices, and Windows credentials":
    /\.(?:resourceClaim(?:Template)?Name|deviceClassName|gmsaCredentialSpecName)$/,
  "not followed: admission policies and flow control":
    /^(?:ValidatingAdmissionPolicyBinding\.spec\.p|FlowSchema\.)/,
  "not followed: it may name an object of any kind":
    /\.(?:describedObject|parameters|(?:defaultB|b)ackend\.resource)$/,
};

function referencesIn(definitionOf, given, path, within = []): string[] {
  const schema = definitionOf(given.items ?? given);
  if (within.includes(schema.name)) return [];
  if (path.length > 1 && (FIELD.test(path.at(-1)) || DEFINITION.test(schema.name ?? "")))
    return [path.join(".")];
  return Object.entries(schema.properties ?? {})
    .filter(([key]) => key !== "metadata" && key !== "status")
    .flatMap(([key, inner]) =>
      referencesIn(definitionOf, inner, [...path, key], [...within, schema.name ?? []].flat()),
    );
}

test("every reference in the schema is followed or excused, and every excuse is needed", async (t) => {
  const api = await startApiServer({ withAllApis: true });
  t.teardown(() => api.stop());
  const { kinds, definitionOf } = await readSchema(api);
  const open = kinds.flatMap(({ apiVersion, kind, schema }) => {
    const token = `kubernetes:${apiVersion === "v1" ? "core/v1" : apiVersion}:${kind}`;
    const followed = Object.keys(providers.ofDeployed(token, "").links?.refers ?? {}).map(
      (path) => `${kind}.${path}`,
    );
    return referencesIn(definitionOf, schema, [kind]).filter((path) => !followed.includes(path));
  });
  const excuses = Object.entries(EXCUSED);
  t.deepEqual(
    [...new Set(open)].filter((path) => !excuses.some(([, fields]) => fields.test(path))),
    [],
  );
  t.deepEqual(
    excuses.filter(([, fields]) => !open.some((path) => fields.test(path))),
    [],
  );
});
