import {
  admin,
  awsAuth,
  cluster,
  kubeconfigOf,
  mapRoles,
  plainCluster,
  provider,
  pulumi,
} from "../../support/building-blocks";
import { inMode } from "../../support/node-blocks";
import { onBothClis, type Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "aws-auth-valid";
const withPath = admin("team/ci");
const mutable = (...roleMappings) => cluster({ enableConfigMapMutable: true, roleMappings });

const ofText = (data) => awsAuth({ data, metadata: { name: "aws-auth", namespace: "kube-system" } });
const faulty = (text, reason, key = "mapRoles"): Scenario => ({
  standInsOnly: true,
  after: () => ofText({ [key]: text }),
  findings: { [RULE]: reason },
  fix: () => ofText({ mapRoles: mapRoles(admin("ops")) }),
});
const withArn = (roleArn) => mapRoles({ ...admin("ops"), roleArn });
const ARN = admin("ops").roleArn;

const onApiCluster = (mapping) =>
  awsAuth(
    { data: { mapRoles: mapRoles(mapping) } },
    { provider: provider({ kubeconfig: kubeconfigOf(plainCluster(inMode("API"))) }) },
  );

export const scenarios: Record<string, Scenario> = {
  "a new role ARN has a path": {
    before: () => mutable(admin("ops")),
    after: () => mutable(admin("ops"), withPath),
    findings: { [RULE]: says("invalid", "2", "mapRoles", "ARN") },
    fix: () => mutable(admin("ops"), admin("ci")),
  },
  "the text does not parse": {
    after: () =>
      awsAuth({
        data: { mapRoles: "- rolearn: a\n groups: b\n" },
        metadata: { name: "aws-auth", namespace: "kube-system" },
      }),
    findings: { [RULE]: says("invalid", "mapRoles", "2") },
    fix: () => awsAuth({ metadata: { name: "aws-auth", namespace: "kube-system" } }),
  },
  "the key is in the wrong case": faulty(withArn(ARN), /spell it mapRoles/, "maproles"),
  "an entry has no ARN, and its groups and username are of the wrong type": faulty(
    `- role_arn: ${ARN}\n- rolearn: ${ARN}\n  groups: x\n- rolearn: ${ARN}\n  username: {{SessionName}}`,
    /give each entry a rolearn.* write groups as a list.* quote the username/,
  ),
  "a faulty entry was there before": {
    before: () => mutable(withPath),
    after: () => mutable(admin("ops"), withPath),
  },
  "a role with a path has a twin without one": {
    after: () =>
      awsAuth({
        data: { mapRoles: mapRoles(withPath, admin("ci")) },
        metadata: { name: "aws-auth", namespace: "kube-system" },
      }),
  },
  ...onBothClis({
    "an ARN has $ACCOUNT, or no account": faulty(
      withArn("arn:aws:iam::$ACCOUNT:role/ops") + withArn("arn:aws:iam:::role/ops"),
      /entry 1 .* no account id of 12 digits \(arn:aws:iam::\$ACCOUNT:role\/ops\), entry 2 .*\(arn:aws:iam:::role\/ops\)/,
    ),
    "an ARN is an instance profile's, has a star, or is a policy's": faulty(
      ["instance-profile/ops", "role/ops-*", "policy/ops"]
        .map((end) => withArn(`arn:aws:iam::111122223333:${end}`))
        .join(""),
      /names an instance profile \(arn.* has a wildcard.* names no role or user/,
    ),
    "a faulty ARN is a secret from the start": {
      ...faulty("", /has a wildcard(?![^]*planted)/),
      after: () => ofText({ mapRoles: pulumi.secret(withArn(`${ARN}-planted*`)) }),
    },
    "a role has a path on a cluster in API mode": {
      before: () => plainCluster(inMode("API")),
      after: () => onApiCluster(withPath),
      warns: { [RULE]: says("invalid") },
      fix: () => onApiCluster(admin("ci")),
    },
  }),
};
