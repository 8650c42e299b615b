import { named } from "../../explain/wording";
import type { Snapshot } from "../../inventory/snapshot";
import { spelt, type Resource } from "../../model/resource";
import { textOf, type Value, valuesAlong } from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { Key } from "../../providers/aws/kms";
import { KEY } from "../../providers/aws/object-kinds";
import { fail, defineCheck, pass, ofEach } from "../check";

export const keyArnOf = (props: Pick<Cluster["inputs"], "encryptionConfig">): Value =>
  valuesAlong(props, "encryptionConfig.provider.keyArn")[0];

/** The key that a cluster really uses. A later change of its input does nothing. */
export const keyInUse = ({ inputs, outputs }: Cluster): string | undefined =>
  textOf(keyArnOf(outputs) ?? keyArnOf(inputs));

export function encryptionKeyOf({ today, inventory }: Snapshot, cluster: Cluster): Resource | undefined {
  const arn = keyInUse(cluster) ?? "";
  if (!arn.includes(":alias/"))
    return today.get(inventory.key(KEY, arn.slice(arn.lastIndexOf("/") + 1), cluster));
  // Only its dependencies show which key is behind an alias.
  return today
    .resolve(cluster, cluster.sources.encryptionConfig)
    .flatMap(({ dependencies }) => today.resolve(cluster, dependencies))
    .find(Key.is);
}

const AT_RESTART = "The API server fails at its next restart";

export const keysStay = defineCheck({
  ...ofEach([Cluster], (cluster, snapshot) => {
    const old = encryptionKeyOf(snapshot, snapshot.reported(cluster));
    if (!old) return {};
    const key = snapshot.get(snapshot.keyOf(old));
    if (Key.is(key) && key.inputs.isEnabled !== false) return { key: pass(key) };
    return {
      key: fail({
        id: key ? "disabled" : "deleted",
        by: [key ?? old],
        isNeverMeant: true,
        consequence: (who) =>
          key
            ? `This update disables the key that encrypts ${who}. ${AT_RESTART}.`
            : `This update deletes the key that encrypts ${who}. ${AT_RESTART}, and once the waiting period ends the cluster cannot be recovered.`,
        fault: (who) => `The key that encrypts ${who} is disabled. ${AT_RESTART}.`,
        cause: `${spelt(old, ["isEnabled"]).join()} of ${named(old)} is false.`,
        fix: "keep it enabled.",
      }),
    };
  }),
  isUrgent: true,
});
