// Pulumi provides the namespace, a role, a Secret and a CRD. Argo CD deploys payments.yaml, which uses all four.
import * as aws from "@pulumi/aws";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();
const account = config.require("account");
const issuer = config.require("issuer");
const provider = new k8s.Provider("prod", { kubeconfig: config.require("kubeconfig") });

const trust = {
  Effect: "Allow",
  Action: "sts:AssumeRoleWithWebIdentity",
  Principal: { Federated: `arn:aws:iam::${account}:oidc-provider/${issuer}` },
  Condition: { StringEquals: { [`${issuer}:sub`]: "system:serviceaccount:payments:ledger" } },
};
const assumeRolePolicy = JSON.stringify({ Version: "2012-10-17", Statement: [trust] });
new aws.iam.Role("ledger", { name: "ledger", assumeRolePolicy });

const namespace = new k8s.core.v1.Namespace("payments", { metadata: { name: "payments" } }, { provider });

const metadata = { name: "bank-login", namespace: namespace.metadata.name };
new k8s.core.v1.Secret("bank-login", { metadata, stringData: { user: "ledger" } }, { provider });

const spec = {
  group: "example.com",
  scope: "Namespaced",
  names: { kind: "Backup", plural: "backups" },
  versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
};
const { CustomResourceDefinition } = k8s.apiextensions.v1;
new CustomResourceDefinition("backups", { metadata: { name: "backups.example.com" }, spec }, { provider });
