import { readFileSync } from "node:fs";
import test from "ava";
import { catalogue } from "../policies/catalogue";
import { recordedStacks } from "./support/recorded-stacks";
import { replay, resource } from "./support/replay";

for (const { name, file } of recordedStacks(test)) {
  const deployed = JSON.parse(readFileSync(file, "utf8")).deployment.resources;

  test(`${name} gives no finding when nothing changes`, async (t) => {
    t.like(await replay({ deployed, program: deployed }), { text: "", warnings: [] });
  });

  test(`${name} has no need that an audit finds broken, but for a role with no policy at all`, async (t) => {
    const rules = catalogue.filter(({ checks }) => checks.some(({ on }) => on === "audit"));
    const program = deployed.map((each) => ({ ...each, outputs: { id: each.id, ...each.outputs } }));
    const { findings } = await replay({ program, rules, mode: "audit" });
    t.deepEqual(
      findings
        .map(({ message }) => message.split(",")[0])
        .filter((text) => !text.includes("one edit from an outage")),
      name === "platform.json" ? ['The role of add-on "ebs-csi" lacks AmazonEBSCSIDriverPolicy'] : [],
    );
  });

  test(`${name} gives none when a role is added, which has every need asked`, async (t) => {
    const program = [...deployed, resource("aws:iam/role:Role", "added")];
    t.like(await replay({ deployed, program }), { text: "", warnings: [] });
  });

  if (!deployed.some(({ id }) => id === "kube-system/aws-auth")) continue;
  test(`${name} is blocked when a mapping changes, with a fix for its version of eks`, async (t) => {
    const program = structuredClone(deployed);
    program.find(({ id }) => id === "kube-system/aws-auth").inputs.data.mapRoles +=
      "- rolearn: arn:aws:iam::111122223333:role/ci\n";
    const { findings, text } = await replay({ deployed, program });
    // A mutable provider writes in place, which drops the role that EKS mapped.
    if (deployed.some(({ inputs }) => inputs?.enableConfigMapMutable === "true"))
      return t.regex(text, /^Writing aws-auth .* cuts off the nodes[^]*"system:node-proxier"/);
    t.deepEqual(
      findings.map(({ policy }) => policy),
      ["aws-auth-not-replaced"],
    );
    const isBeforeEks2 = deployed.some(
      ({ type, inputs }) => type === "pulumi:providers:kubernetes" && inputs.version.startsWith("3."),
    );
    t.regex(
      text,
      isBeforeEks2
        ? /PULUMI_K8S_ENABLE_CONFIGMAP_MUTABLE=true/
        : /enableConfigMapMutable: true on eks.Cluster/,
    );
  });
}
