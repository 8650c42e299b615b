import { itOr, named } from "../../explain/wording";
import { phrase, setting, type Text } from "../../formats/phrase";
import { POD_IDENTITY, trustsAccount, trustsService } from "../../formats/trust-policy";
import { idIn, type Reference } from "../../inventory/identity";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { contains, isOpaque, UNKNOWN } from "../../model/value";
import { PodIdentity } from "../../providers/aws/eks";
import { Role } from "../../providers/aws/iam";
import { ROLE } from "../../providers/aws/object-kinds";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { ANNOTATED_ROLE, ServiceAccount } from "../../providers/kubernetes/config";
import { identityOf, isPatch } from "../../providers/kubernetes/object";
import { CLAIM, CONFIG_MAP, SECRET, SERVICE_ACCOUNT } from "../../providers/kubernetes/object-kinds";
import { CronJob } from "../../providers/kubernetes/workloads";
import {
  absent,
  defineCheck,
  fail,
  GONE,
  NOT_VISIBLE,
  ofEach,
  pass,
  type Result,
  type Results,
} from "../check";
import { TELL_OF_OBJECTS } from "../traffic/backends.check";
import { hasKey, hasKeys, type KeyReference, keyReferencesOf } from "./pod-keys";
import { accountOf, restartsPods, WORKLOADS } from "./pods";
import { namesWhatIsKnown } from "./unmanaged-references";

const NAMED_BY_PODS = [CONFIG_MAP, SECRET, SERVICE_ACCOUNT, CLAIM];
const LEAVE_ACCOUNT = phrase`To take pods off an account, set ${setting("serviceAccountName", "default")}. The API server may keep a name that is only dropped.`;

function isThere(snapshot: Snapshot, key: Reference): Result {
  const lost = snapshot.lacks(key);
  if (!lost)
    return snapshot.isProvenAbsent(key) ? absent("object", key, "New pods may fail to start.") : pass();
  const consequence = (who: string): string =>
    `This update deletes ${Release.is(lost) ? `an object of ${named(lost)}` : named(lost)}, which ${who} uses. Running pods keep working, but new pods will fail to start.`;
  return fail({
    id: "object",
    consequence,
    by: [lost],
    foldsUnder: [...TELL_OF_OBJECTS, "k8s-data-not-lost"],
    ...GONE,
    amendFix: (fix) => (ServiceAccount.is(lost) ? phrase`${fix} ${LEAVE_ACCOUNT}` : fix),
  });
}

function keepsKey(snapshot: Snapshot, workload: Resource, { kind, source, key }: KeyReference): Result {
  const [name] = snapshot.inventory.keysIn(kind, source, workload);
  const object = snapshot.get(name);
  if (!object || isPatch(object) || hasKey(object, key) !== false) return object ? pass(object) : NOT_VISIBLE;
  // A Secret's deployed data stays encrypted. Unless it is replaced, something on the cluster may be filling it in.
  const hadKey = hasKey(snapshot.asToday(object), key);
  const isReadToday = keyReferencesOf(snapshot.asToday(workload)).some(
    (each) =>
      each.key === key && snapshot.inventory.keysIn(each.kind, each.source, workload).includes(name ?? ""),
  );
  const isInDoubt = hadKey === undefined && snapshot.isOfToday(object) && (isReadToday || !hasKeys(object));
  if (isInDoubt && kind === SECRET) return NOT_VISIBLE;
  return fail({
    id: "key",
    by: [object, workload],
    blamesOne: true,
    explainsLoss: true,
    // An object that the program leaves empty is there for a controller to fill.
    onlyWarns: (hadKey === false && !hasKeys(object)) || isInDoubt,
    consequence: (who, edit, culprit) =>
      `${edit} leaves ${itOr(who, workload, culprit)} reading a key that ${named(object)} does not have. Running pods keep working, but new pods will fail to start.`,
    cause: "the keys in its data and those that the pods name no longer match.",
    fix: "keep the key. To rename it, have both keys in the data until the pods read the new one.",
  });
}

/** How the pods of a service account get a role: by an association, which wins, or by its annotation. */
export function identityIn(
  snapshot: Snapshot,
  account: Reference,
): { giver: Resource; role: Reference; isIrsa: boolean } | undefined {
  const [association] = snapshot.users(account, PodIdentity);
  const giver = association ?? snapshot.get(account);
  const role = snapshot.ref(giver, association ? ROLE : ANNOTATED_ROLE);
  return giver && role ? { giver, role, isIrsa: !association } : undefined;
}

const LOSES_AWS = (who: string, edit: string): string => `${edit} removes the AWS access of ${who}.`;

function canAssume(
  snapshot: Snapshot,
  account: string,
  { giver, role: key, isIrsa }: NonNullable<ReturnType<typeof identityIn>>,
): Result {
  const lost = snapshot.lacks(key);
  const role = snapshot.get(key);
  if (lost) return fail({ id: "role", consequence: LOSES_AWS, by: [lost], ...GONE });
  if (!Role.is(role) || contains(role.inputs.assumeRolePolicy, UNKNOWN)) return pass(giver);
  const { namespace = "", name } = identityOf(idIn(account));
  const policy = role.inputs.assumeRolePolicy;
  const isTrusted = isIrsa
    ? trustsAccount(policy, namespace, name)
    : ["sts:AssumeRole", "sts:TagSession"].every((action) => trustsService(policy, POD_IDENTITY, action));
  if (isTrusted) return pass(giver, role);
  return fail({
    id: "trust",
    consequence: LOSES_AWS,
    by: [role, giver],
    blamesOne: true,
    foldsUnder: ["irsa-trust-valid"],
    fault: (who) => `The pods of ${who} cannot assume ${named(role)}.`,
    cause: `the trust policy of ${named(role)} does not let in their service account.`,
    fix: isIrsa
      ? "keep that account's subject in the trust policy."
      : `allow sts:AssumeRole and sts:TagSession for ${POD_IDENTITY}.`,
  });
}

function accessOf(snapshot: Snapshot, workload: Resource): Results {
  const old = snapshot.asToday(workload);
  const account: Reference = accountOf(snapshot, workload);
  const oldAccount: Reference = accountOf(snapshot.today, old);
  const now = identityIn(snapshot, account);
  const before = identityIn(snapshot.today, oldAccount);
  if (!before || snapshot.lacks(account) || isOpaque(oldAccount)) return {};
  if (isOpaque(account)) return { aws: NOT_VISIBLE };
  if (!now)
    return {
      aws: fail({
        id: "identity",
        consequence: LOSES_AWS,
        by: [before.giver, workload],
        blamesOne: true,
        cause:
          "their service account no longer has a role, by its annotation or by a Pod Identity association.",
        fix: "give it one again.",
      }),
    };
  // A running pod keeps the role that it was started with.
  const hasPods = !CronJob.is(workload) && !snapshot.isNew(workload);
  const keepsPods = before.isIrsa && hasPods && !restartsPods(snapshot, old, workload);
  const running =
    keepsPods && (now.role !== before.role || !now.isIrsa) ? canAssume(snapshot, oldAccount, before) : pass();
  const restart = "To change roles, keep the old one as it is until the pods have been restarted.";
  return {
    aws: canAssume(snapshot, account, now),
    running:
      running.state === "fail"
        ? fail({
            ...running,
            id: "restart",
            fault: undefined,
            fix: phrase`${running.fix} ${restart}`,
            amendFix: (fix): Text => phrase`${fix} ${restart}`,
            consequence: (who, edit) =>
              `${edit} removes the AWS access of the running pods of ${who}. This update does not restart them.`,
          })
        : running,
  };
}

export const workloadsCanStart = defineCheck(
  ofEach(WORKLOADS, (workload, snapshot) => {
    const used = NAMED_BY_PODS.flatMap((kind) => snapshot.refs(workload, kind));
    return {
      ...Object.fromEntries(used.map((key) => [String(key), isThere(snapshot, key)])),
      ...Object.fromEntries(
        keyReferencesOf(workload).map((reference) => [
          JSON.stringify([reference.kind.name, reference.source, reference.key]),
          keepsKey(snapshot, workload, reference),
        ]),
      ),
      ...accessOf(snapshot, workload),
      known: namesWhatIsKnown(snapshot, workload, NAMED_BY_PODS, "object"),
    };
  }),
);
