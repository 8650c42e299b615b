import test from "ava";
import {
  CERTIFICATE,
  declared,
  deployment,
  LOGIN,
  manifest,
  onBase,
  release,
  SERVICE,
} from "../../evaluation/fixtures";
import { roleArn } from "../../support/building-blocks";
import { resource, testCases, UNKNOWN, warns } from "../../support/replay";
import { says } from "../../support/says";

const DANGLES = says("identifier");
const QUEUE_URL = "https://sqs.us-west-2.amazonaws.com/111122223333/orders";
const made = (type, inputs, outputs, name = "old") =>
  resource(type, name, inputs, { id: outputs.id, outputs });
const queue = (name, logical?) =>
  made("aws:sqs/queue:Queue", { name }, { id: QUEUE_URL, url: QUEUE_URL }, logical);
const QUEUE = queue("orders");
const CERT = made("aws:acm/certificate:Certificate", {}, { id: CERTIFICATE });
const BUCKET = made("aws:s3/bucket:Bucket", { bucket: "logs" }, { id: "logs", arn: "arn:aws:s3:::logs" });
const FILES = made("aws:efs/fileSystem:FileSystem", {}, { id: "fs-0123456789abcdef0" });
const target = (name) =>
  made(
    "aws:efs/mountTarget:MountTarget",
    {},
    { id: name, dnsName: "fs-1.efs.us-west-2.amazonaws.com" },
    name,
  );
const DATABASE = made("other:index:Database", {}, { id: "db", endpoint: "db.eu-1.example.com:5432" });
const ROLE = made("aws:iam/role:Role", { name: "target" }, { id: "target", arn: roleArn("target") });
const env = (value) => declared(deployment("web", {}, { env: [{ name: "TARGET", value }] }));
const object = (apiVersion, kind, body, name = "user") => declared(manifest(apiVersion, kind, name, body));
const annotated = (annotations) => object("networking.k8s.io/v1", "Ingress", { metadata: { annotations } });

const RBAC = "rbac.authorization.k8s.io/v1";
const GATEWAYS = "gateway.networking.k8s.io/v1";
const binding = (kind, role, subject = "ServiceAccount") =>
  object(RBAC, kind, { roleRef: { kind: role, name: "reader" }, subjects: [{ kind: subject, name: "web" }] });
const [READER, CLUSTER_READER] = ["Role", "ClusterRole"].map((kind) => object(RBAC, kind, {}, "reader"));
const tls = (ingressClassName) =>
  object("networking.k8s.io/v1", "Ingress", { spec: { ingressClassName, tls: [{ secretName: "login" }] } });
const FORWARDS = annotated({
  "alb.ingress.kubernetes.io/actions.split": JSON.stringify({
    forwardConfig: { targetGroups: [{ serviceName: "web" }] },
  }),
});
const PULLS = object("v1", "ServiceAccount", { imagePullSecrets: [{ name: "login" }] });
const SCALER = object("autoscaling/v2", "HorizontalPodAutoscaler", {
  spec: { scaleTargetRef: { kind: "Deployment", name: "web" } },
});
const reading = (name) => declared(deployment("web", {}, { envFrom: [{ secretRef: { name } }] }));
const OPERATED = object("external-secrets.io/v1", "ExternalSecret", { spec: { target: { name: "logon" } } });

const CASES: any[] = [
  [
    "a queue goes under a pod's variable",
    [env(QUEUE_URL)],
    [QUEUE],
    [],
    says("identifier", '"old"', '"web"'),
  ],
  ["the variable goes too", [], [QUEUE, env(QUEUE_URL)], [env("none")], false],
  ["the variable names a longer queue", [env(`${QUEUE_URL}-dead`)], [QUEUE], [], false],
  ["a new resource has the queue's name", [env(QUEUE_URL)], [QUEUE], [queue("orders", "new")], false],
  ["it has another name", [env(QUEUE_URL)], [QUEUE], [queue("other", "new")], DANGLES],
  ["its name is not known yet", [env(QUEUE_URL)], [QUEUE], [queue(UNKNOWN, "new")], warns(DANGLES)],
  ["the queue is retained", [env(QUEUE_URL)], [{ ...QUEUE, retainOnDelete: true }], [], false],
  [
    "only its policy goes",
    [env(QUEUE_URL)],
    [made("aws:sqs/queuePolicy:QueuePolicy", { queueUrl: QUEUE_URL }, { id: QUEUE_URL })],
    [],
    false,
  ],
  [
    "a certificate is one of several",
    [annotated({ "alb.ingress.kubernetes.io/certificate-arn": `arn:other,${CERTIFICATE}` })],
    [CERT],
    [],
    DANGLES,
  ],
  [
    "it is only in a tag and a description",
    [annotated({ "alb.ingress.kubernetes.io/tags": `cert=${CERTIFICATE}`, description: CERTIFICATE })],
    [CERT],
    [],
    false,
  ],
  [
    "it is in a release's values",
    [release("shop", [], { values: { certificate: CERTIFICATE } })],
    [CERT],
    [],
    DANGLES,
  ],
  [
    "it is in a custom resource",
    [object("example.com/v1", "Listener", { spec: { certificates: [CERTIFICATE] } })],
    [CERT],
    [],
    DANGLES,
  ],
  ["a bucket goes under the ARN of an object", [env("arn:aws:s3:::logs/2026/*")], [BUCKET], [], DANGLES],
  ["a bucket's name alone proves nothing", [env("logs")], [BUCKET], [], false],
  [
    "a file system goes under a volume",
    [object("v1", "PersistentVolume", { spec: { csi: { volumeHandle: `${FILES.id}::fsap-1` } } })],
    [FILES],
    [],
    DANGLES,
  ],
  [
    "one mount target of two goes",
    [target("a"), env("fs-1.efs.us-west-2.amazonaws.com")],
    [target("b")],
    [],
    false,
  ],
  [
    "another provider's host is in a Secret",
    [object("v1", "Secret", { data: { url: btoa("postgres://app:pw@db.eu-1.example.com:5432/shop") } })],
    [DATABASE],
    [],
    DANGLES,
  ],
  [
    "an association's target role goes",
    [
      resource("aws:eks/podIdentityAssociation:PodIdentityAssociation", "web", {
        clusterName: "prod",
        targetRoleArn: roleArn("target"),
      }),
    ],
    [ROLE],
    [],
    DANGLES,
  ],

  ["an Ingress loses its TLS Secret", [tls("nginx")], [LOGIN], [], says("named", '"login"')],
  ["an ALB does not read that Secret", [tls("alb")], [LOGIN], [], warns(says("named"))],
  ["an ALB action loses its Service", [FORWARDS], [declared(SERVICE)], [], says("named", '"web"')],
  [
    "a Gateway loses its certificate",
    [
      object(GATEWAYS, "Gateway", {
        spec: { listeners: [{ tls: { certificateRefs: [{ name: "login" }] } }] },
      }),
    ],
    [LOGIN],
    [],
    says("named"),
  ],
  [
    "a route loses its Gateway",
    [object(GATEWAYS, "HTTPRoute", { spec: { parentRefs: [{ name: "edge" }] } })],
    [object(GATEWAYS, "Gateway", {}, "edge")],
    [],
    says("named"),
  ],
  [
    "a StatefulSet loses its Service",
    [object("apps/v1", "StatefulSet", { spec: { serviceName: "web" } })],
    [declared(SERVICE)],
    [],
    says("named"),
  ],
  [
    "an account in use loses its pull Secret",
    [PULLS, declared(deployment("web", { serviceAccountName: "user" }))],
    [LOGIN],
    [],
    says("named"),
  ],
  ["no pod is seen to use that account", [PULLS], [LOGIN], [], warns(says("named"))],
  ["a binding loses its Role", [binding("RoleBinding", "Role")], [READER], [], says("named")],
  [
    "a binding loses its ClusterRole",
    [binding("RoleBinding", "ClusterRole")],
    [CLUSTER_READER],
    [],
    says("named"),
  ],
  [
    "it names a ClusterRole, and a Role of that name goes",
    [binding("RoleBinding", "ClusterRole")],
    [READER],
    [],
    false,
  ],
  [
    "a binding for people loses its role",
    [binding("ClusterRoleBinding", "ClusterRole", "Group")],
    [CLUSTER_READER],
    [],
    warns(says("named")),
  ],
  [
    "an autoscaler's workload is renamed",
    [SCALER],
    [declared(deployment("web"))],
    [declared(deployment("shop"))],
    warns(says("autoscaler")),
  ],
  [
    "a misspelt Secret is not on the cluster",
    [LOGIN],
    [reading("login")],
    [reading("logon")],
    says("object"),
    { cluster: {} },
  ],
  [
    "the cluster has that Secret",
    [LOGIN],
    [reading("login")],
    [reading("logon")],
    false,
    { cluster: { objects: [manifest("v1", "Secret", "logon")] } },
  ],
  [
    "an operator may make it",
    [LOGIN],
    [reading("login")],
    [reading("logon"), OPERATED],
    warns(says("undeclared")),
    { cluster: {} },
  ],
];

testCases(test, "workloads-keep-dependencies", onBase(CASES));
