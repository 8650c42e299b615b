import { aws, awsAuth, kubeconfig, provider, pulumi, role } from "../../support/building-blocks";
import { selfManagedNodes } from "../../support/node-blocks";
import { onBothClis, type Scenario } from "../../support/scenario";
import { packEnv } from "../../support/stack";
import { says } from "../../support/says";

const RULE = "deployed-state-readable";
const WRONG_FOLDER = { env: { EKS_GUARD_PROJECT_DIR: "/" } };
const secretKubeconfig = () =>
  awsAuth({}, { provider: provider({ kubeconfig: pulumi.secret(kubeconfig()) }) });

export const scenarios: Record<string, Scenario> = {
  "the project's folder is wrong": {
    hasNoPlan: true,
    inProcess: false,
    before: awsAuth,
    after: () => awsAuth(),
    options: WRONG_FOLDER,
    findings: { [RULE]: /is not the folder of project "infra"[^]*set EKS_GUARD_PROJECT_DIR/ },
    fix: () => awsAuth(),
    fixOptions: { env: { EKS_GUARD_PROJECT_DIR: "." } },
  },
  "the backend is wrong": {
    hasNoPlan: true,
    inProcess: false,
    before: awsAuth,
    after: () => awsAuth(),
    options: { env: packEnv({ PULUMI_BACKEND_URL: "file://." }) },
    findings: { [RULE]: /no such stack, so it used another backend or identity/ },
    fix: "again",
    fixOptions: {},
  },
  "the passphrase is missing": {
    inProcess: false,
    before: secretKubeconfig,
    after: secretKubeconfig,
    options: { env: packEnv({ PULUMI_CONFIG_PASSPHRASE: null }) },
    findings: { [RULE]: /Without a secret in the deployed state[^]*set PULUMI_CONFIG_PASSPHRASE/ },
    fix: secretKubeconfig,
    fixOptions: {},
  },
  "the passphrase is missing, and no secret is compared": {
    inProcess: { canDecrypt: false },
    before: () => [awsAuth(), role("ci", { description: pulumi.secret("hush") })],
    after: () => [awsAuth(), role("ci", { description: pulumi.secret("hush") })],
    options: { env: packEnv({ PULUMI_CONFIG_PASSPHRASE: null }) },
  },
  "the program is empty": {
    hasNoPlan: true,
    inProcess: { deployed: null },
    after: () => undefined,
    options: WRONG_FOLDER,
    findings: { [RULE]: says("state") },
    fix: "again",
    fixOptions: {},
  },
  "a stack with no cluster only gets a warning": {
    hasNoPlan: true,
    inProcess: { deployed: null },
    after: () => role("ci"),
    options: WRONG_FOLDER,
    prints: /warning: .*eks-guard: could not read the deployed state/,
  },
  "everyStack blocks that stack too": {
    hasNoPlan: true,
    inProcess: { deployed: null },
    after: () => role("ci"),
    options: { ...WRONG_FOLDER, config: { [RULE]: { everyStack: true } } },
    findings: { [RULE]: says("state") },
    fix: "again",
    fixOptions: {},
  },
  "with the policy off, the warning still prints": {
    hasNoPlan: true,
    inProcess: { deployed: null },
    after: () => awsAuth(),
    options: { ...WRONG_FOLDER, config: { [RULE]: "disabled" } },
    prints: /warning: .*eks-guard: could not read the deployed state/,
  },
  ...onBothClis({
    "an instance profile's role is a secret that cannot be decrypted": {
      inProcess: { canDecrypt: false },
      before: () => [awsAuth(), selfManagedNodes(pulumi.secret("nodes"))],
      after: () => [awsAuth(), selfManagedNodes(pulumi.secret("nodes"))],
      options: { env: packEnv({ PULUMI_CONFIG_PASSPHRASE: null }) },
      findings: { [RULE]: says("secret") },
      fix: "again",
      fixOptions: {},
    },
    "the time limit is no number": {
      hasNoPlan: true,
      inProcess: false,
      onOldCli: false,
      after: () => provider(),
      options: { env: { EKS_GUARD_EXPORT_TIMEOUT: "2m" } },
      findings: { [RULE]: /set it to a number of seconds, such as 300/ },
      fix: "again",
      fixOptions: { env: { EKS_GUARD_EXPORT_TIMEOUT: "300" } },
    },
    "a stack with no Kubernetes holds empty assets": {
      standInsOnly: true,
      after() {
        const { AssetArchive, StringAsset } = pulumi.asset;
        const code = new AssetArchive({ "__init__.py": new StringAsset(""), empty: new AssetArchive({}) });
        return new aws.lambda.Function("job", { role: "job", code });
      },
    },
  }),
};
