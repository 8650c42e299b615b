import { k8s } from "../../support/building-blocks";
import type { Change } from "../../support/changes/change";
import { trustOf } from "../../support/changes/world";
import { UPSERTS } from "../../support/kubernetes-release";
import { only, says } from "../../support/says";

const mounting = (w, volume) => w.pods("web", { spec: { volumes: [{ name: "files", ...volume }] } });
const settings = (w) => w.object("core.v1.ConfigMap", "settings", { data: { level: "info" } });

const ISSUER = "oidc.eks.us-west-2.amazonaws.com/id/0123456789ABCDEF";
const roleFor = (w, name, account = "account") =>
  w.role(name, {
    assumeRolePolicy: JSON.stringify({
      Version: "2012-10-17",
      Statement: [
        {
          Effect: "Allow",
          Action: "sts:AssumeRoleWithWebIdentity",
          Principal: { Federated: `arn:aws:iam::111122223333:oidc-provider/${ISSUER}` },
          Condition: {
            StringEquals: { [`${ISSUER}:sub`]: `system:serviceaccount:default:${w.name(account)}` },
          },
        },
      ],
    }),
  });

function runningAs(w, role, annotations?) {
  w.object("core.v1.ServiceAccount", "account", {
    metadata: { annotations: { "eks.amazonaws.com/role-arn": role && w.arn(role) } },
  });
  w.pods("web", { annotations, spec: { serviceAccountName: w.name("account") } });
}

/** The account is there only before the change. */
function leavingAccount(w, ...specs) {
  if (w.before) w.object("core.v1.ServiceAccount", "account", {});
  w.pods("web", { spec: w.at(...specs) });
}

export const changes: Record<string, Change> = {
  "a mounted ConfigMap goes": {
    program: (w) => [mounting(w, { configMap: { name: w.name("settings") } }), w.before && settings(w)],
    reports: says("object", "ConfigMap"),
    fix: "undo",
  },
  "it goes as its workload gets another name": {
    program: (w) => [
      w.pods(w.at("web", "shop"), {
        spec: { volumes: [{ name: "files", configMap: { name: w.name("settings") } }] },
      }),
      w.before && settings(w),
    ],
    reports: says("object", "ConfigMap"),
    fix: "undo",
  },
  "it is optional": {
    program: (w) => [
      mounting(w, { configMap: { name: w.name("settings"), optional: true } }),
      w.before && settings(w),
    ],
  },
  "an auto-named one changes, and its user follows": {
    program(w) {
      const made = new k8s.core.v1.ConfigMap(
        w.name("settings"),
        { data: { level: w.at("info", "debug") } },
        { provider: w.provider() },
      );
      mounting(w, { configMap: { name: made.metadata.name } });
    },
  },
  "a ConfigMap loses a key that the pods read": {
    program(w) {
      w.cluster();
      w.object("core.v1.ConfigMap", "settings", {
        data: w.at({ level: "1" }, { depth: "1" }, { level: "1", depth: "1" }),
      });
      const env = [
        { name: "LEVEL", valueFrom: { configMapKeyRef: { name: w.name("settings"), key: "level" } } },
      ];
      w.pods("web", { spec: { containers: [{ name: "web", image: "web:1", env }] } });
    },
    reports: says("key", "ConfigMap"),
    fix: "one step",
  },
  "a Secret loses one that they mount": {
    program(w) {
      w.object("core.v1.Secret", "login", {
        stringData: w.at({ key: "a" }, { token: "a" }, { key: "a", token: "a" }),
      });
      const secret = { secretName: w.name("login"), items: [{ key: "key", path: "key" }] };
      w.pods("web", { spec: { volumes: [{ name: "login", secret }] } });
    },
    reports: says("key", "-login"),
    fix: "one step",
    inProcess: false,
  },
  "a role for pods goes, whose account may be in a release or deployed by Argo CD": {
    program: (w) =>
      w.before && w.role("web", { assumeRolePolicy: trustOf({ Service: "pods.eks.amazonaws.com" }) }),
    warns: says("role"),
    fix: "undo",
  },
  "a StorageClass goes": {
    program: (w) =>
      w.before && w.object("storage.v1.StorageClass", "fast", { provisioner: "ebs.csi.aws.com" }),
    warns: says("class", "StorageClass"),
    fix: "undo",
  },
  "a PriorityClass goes that the pods name": {
    program(w) {
      if (w.before) w.object("scheduling.v1.PriorityClass", "urgent", { value: 1000 });
      w.pods("web", { spec: { priorityClassName: w.name("urgent") } });
    },
    reports: only(says("class", "PriorityClass")),
    fix: "undo",
  },
  "everything goes together": {
    emptiesStack: true,
    program: (w) =>
      w.before && [
        mounting(w, { configMap: { name: settings(w).metadata.name } }),
        w.object("core.v1.ServiceAccount", "account", {
          metadata: { annotations: { "eks.amazonaws.com/role-arn": roleFor(w, "web").arn } },
        }),
      ],
  },
  "a Secret gets another name, and a variable still names the old one": {
    program(w) {
      w.object("core.v1.Secret", "login", { metadata: { name: w.name(w.at("login", "db")) } });
      const env = [
        { name: "PASSWORD", valueFrom: { secretKeyRef: { name: w.name("login"), key: "password" } } },
      ];
      w.pods("web", { spec: { containers: [{ name: "web", image: "web:1", env }] } });
    },
    reports: says("object", "metadata.name"),
    fix: "undo",
  },
  "its service account goes, and serviceAccountName is only dropped": {
    program: (w) =>
      leavingAccount(w, { serviceAccountName: w.name("account") }, {}, { serviceAccountName: "default" }),
    ...(UPSERTS && {
      reports: says("object", "ServiceAccount", "serviceAccountName", '"default"'),
      fix: "one step",
    }),
  },
  "it goes, and is named by the field's old name": {
    program: (w) =>
      leavingAccount(w, { serviceAccount: w.name("account") }, { serviceAccount: w.name("account") }),
    reports: says("object", "ServiceAccount"),
    fix: "undo",
  },
  "it goes, and both names of the field are dropped": {
    program: (w) =>
      leavingAccount(w, { serviceAccountName: w.name("account"), serviceAccount: w.name("account") }, {}),
  },
  "serviceAccountName is dropped, and the account stays": {
    program(w) {
      const annotations = { "eks.amazonaws.com/role-arn": w.arn("web") };
      w.object("core.v1.ServiceAccount", "account", { metadata: { annotations } });
      w.pods("web", { spec: { serviceAccountName: w.at(w.name("account"), undefined, w.name("account")) } });
    },
    ...(!UPSERTS && { reports: says("identity"), fix: "one step" }),
  },
  "the role of its service account goes": {
    program: (w) => [runningAs(w, "web"), w.before && roleFor(w, "web")],
    reports: says("role"),
    fix: "undo",
  },
  "the role stops trusting that account": {
    program: (w) => [runningAs(w, "web"), roleFor(w, "web", w.at("account", "other"))],
    reports: says("trust"),
    fix: "undo",
  },
  "the role is replaced, and its pods are not restarted": {
    program: (w) => [
      runningAs(w, w.at("web", "next"), w.at({}, {}, { restarted: "1" })),
      roleFor(w, w.at("web", "next")),
    ],
    reports: says("restart"),
    fix: "one step",
  },
  "its Pod Identity association goes": {
    program(w) {
      w.cluster();
      runningAs(w, undefined);
      const roleArn = w.role("web", {
        assumeRolePolicy: trustOf({ Service: "pods.eks.amazonaws.com" }, [
          "sts:AssumeRole",
          "sts:TagSession",
        ] as any),
      }).arn;
      if (w.before)
        w.member("PodIdentityAssociation", "identity", {
          namespace: "default",
          serviceAccount: w.name("account"),
          roleArn,
        });
    },
    reports: says("identity"),
    fix: "undo",
  },
  "it names a ConfigMap that no stack declares, in the place of its own": {
    program: (w) => [settings(w), mounting(w, { configMap: { name: w.name(w.at("settings", "setings")) } })],
    warns: says("undeclared", "ConfigMap"),
    fix: "undo",
  },
};
