import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { eksGuard, reportIn } from "../support/command";
import { ROOT } from "../support/process";
import { program } from "../support/programs";
import { recordedStacks } from "../support/recorded-stacks";
import { TestStack } from "../support/stack";
import { standInTier } from "../support/tiers";
import { currentCli } from "../support/toolchain";
import { warningsOf } from "../support/verdict";

const tier = standInTier(currentCli);
const AUDIT = join(ROOT, "config", "audit.json");

/** With no backend and no passphrase. */
async function audit(stack, file, config?) {
  const { flags, env } = stack.packOptions(ROOT, config);
  const loggedOut = { ...env, PULUMI_BACKEND_URL: undefined, PULUMI_CONFIG_PASSPHRASE: undefined };
  const result = await stack.pulumi(["policy", "analyze", "--file", file, ...flags], {
    cwd: stack.root,
    env: loggedOut,
  });
  return {
    ...result,
    findings: [...result.output.matchAll(/\[(mandatory|advisory)\].*? ([a-z0-9-]+) +\(.*: (.*)\)/g)].map(
      (match) => match.slice(1).join(" "),
    ),
  };
}

/** With the audit's config. `eks-guard audit` starts no engine, so this holds it to what the engine finds. */
async function auditBothWays(t, stack, file) {
  const result = await audit(stack, file, AUDIT);
  const [{ outcomes }] = reportIn(t, (await eksGuard(["audit", "--format=json", file])).stdout).stacks;
  const reported = outcomes.filter(({ status }) => status === "reported");
  t.deepEqual(
    reported.map(({ level, policy, resource }) => `${level} ${policy} ${resource.name}`).sort(),
    [...result.findings].sort(),
  );
  t.is(outcomes.length - reported.length, warningsOf(result).length, result.output);
  return result;
}

async function exportOf(t, deployed, edit?) {
  const stack = await TestStack.for(t, tier);
  await stack.deploy(deployed);
  if (edit) await stack.editState(edit);
  return { stack, file: stack.write("export.json", (await stack.must("stack", "export")).stdout) };
}

test.serial("it lists the clusters that are one edit from an outage", async (t) => {
  const { stack, file } = await exportOf(t, program("secondCluster"), (resources) => {
    resources.find(({ urn }) => urn.endsWith("staging-eks-k8s")).inputs.enableConfigMapMutable = "true";
    resources.find(({ urn }) => urn.endsWith("staging-eksCluster")).protect = true;
  });
  const { findings, exitCode, output } = await auditBothWays(t, stack, file);
  t.deepEqual(
    findings.sort(),
    ["advisory aws-auth-updates-in-place prod-nodeAccess", "advisory cluster-is-protected prod-eksCluster"],
    output,
  );
  t.is(exitCode, 0);
});

test.serial("it lists today's faults, and says what it skipped", async (t) => {
  const { stack, file } = await exportOf(t, program("withoutCa"), (resources) => {
    delete resources.find(({ type }) => type === "aws:eks/cluster:Cluster").outputs.certificateAuthority;
  });
  const { findings, exitCode, output } = await audit(stack, file);
  t.deepEqual(
    findings.sort(),
    ["mandatory kubeconfig-has-ca by-hand", "mandatory kubeconfig-has-ca prod-eksCluster"],
    output,
  );
  t.is(
    output.match(/an audit has no change to judge, so it skipped aws-auth-not-replaced, /g)?.length,
    1,
    output,
  );
  t.not(exitCode, 0);
  await auditBothWays(t, stack, file);
});

test.serial("encrypted secrets are not called malformed", async (t) => {
  const { stack, file } = await exportOf(t, program("secrets", { roles: ["ops"] }));
  const { findings, output } = await auditBothWays(t, stack, file);
  t.regex(output, /could not decrypt secrets/);
  t.deepEqual(findings, ["advisory aws-auth-updates-in-place auth"], output);
  t.notRegex(output, /eks-guard: /);
});

for (const { name, file } of recordedStacks(test)) {
  test.serial(`recorded stack ${name} shows only the faults and exposures that it has`, async (t) => {
    const stack = await TestStack.for(t, tier, { init: false });
    const { findings, exitCode } = await auditBothWays(t, stack, file);
    t.is(exitCode, 0);
    const state = readFileSync(file, "utf8");
    const isExposed =
      state.includes("kube-system/aws-auth") && !/"enableConfigMapMutable": *"true"/.test(state);
    // That export's role for the EBS add-on really has no policy.
    const faults = name === "platform.json" ? ["advisory roles-keep-policies ebs-csi"] : [];
    t.deepEqual(
      findings.filter((finding) => finding.includes("roles-keep-policies")),
      faults,
    );
    const exposures = findings.filter(
      (finding) => !finding.startsWith("advisory cluster-is-protected ") && !faults.includes(finding),
    );
    t.true(
      exposures.length > 0 === isExposed &&
        exposures.every((finding) => /^advisory aws-auth-updates-in-place .*-nodeAccess$/.test(finding)),
      findings.join(),
    );
  });
}
