import { named } from "../explain/wording";
import { POD_IDENTITY, trustsAccount, trustsService } from "../formats/trust-policy";
import { KeyReference, hasKey, keyReferencesOf } from "../kubernetes/pod-keys";
import { accountOf, restartsPods, WORKLOADS } from "../kubernetes/pods";
import type { Resource } from "../model/resource";
import { contains, isOpaque, UNKNOWN } from "../model/value";
import { PodIdentity } from "../providers/aws/eks";
import { Role } from "../providers/aws/iam";
import { ROLE } from "../providers/aws/things";
import { ANNOTATED_ROLE, ServiceAccount } from "../providers/kubernetes/config";
import { identityOf, isPatch } from "../providers/kubernetes/object";
import { CLAIM, CONFIG_MAP, SECRET, SERVICE_ACCOUNT } from "../providers/kubernetes/things";
import { CronJob } from "../providers/kubernetes/workloads";
import { idIn, type Reference } from "../world/identity";
import type { World } from "../world/world";
import { TELL_OF_OBJECTS } from "./backends";
import { type Answer, type Answers, broken, defineCheck, GONE, holds, ofEach, UNSEEN } from "./need";
import { namesWhatIsKnown } from "./undeclared";

const NAMED_BY_PODS = [CONFIG_MAP, SECRET, SERVICE_ACCOUNT, CLAIM];
const LEAVE_ACCOUNT =
  'To take pods off an account, set serviceAccountName: "default". The API server may keep a name that is only dropped.';

function isThere(world: World, key: Reference): Answer {
  const lost = world.lacks(key);
  if (!lost) return holds();
  const says = (who: string): string =>
    `This update deletes what ${who} needs from ${named(lost)}. Pods that run go on, and no new one can start.`;
  return broken({
    id: "object",
    says,
    by: [lost],
    foldsUnder: [...TELL_OF_OBJECTS, "k8s-data-not-lost"],
    ...GONE,
    mend: (fix) => (ServiceAccount.is(lost) ? `${fix} ${LEAVE_ACCOUNT}` : fix),
  });
}

function keepsKey(world: World, workload: Resource, { kind, source, key }: KeyReference): Answer {
  const [name] = world.things.keysIn(kind, source, workload);
  const object = world.thing(name);
  if (!object || isPatch(object) || hasKey(object, key) !== false) return object ? holds(object) : UNSEEN;
  // A Secret's deployed data stays encrypted. Unless it is replaced, something on the cluster may be filling it in.
  const hadKey = hasKey(world.asToday(object), key);
  if (hadKey === undefined && world.isOfToday(object)) return UNSEEN;
  return broken({
    id: "key",
    by: [object, workload],
    blamesOne: true,
    ownsStory: true,
    // A controller may add a key that the program has never had.
    onlyWarns: hadKey === false,
    says: (who) =>
      `After this update, ${named(object)} lacks a key that ${who} reads. Pods that run go on, and no new one can start.`,
    cause: "the keys in its data and those that the pods name no longer match.",
    fix: "keep the key. To rename it, have both keys in the data until the pods read the new one.",
  });
}

/** How the pods of a service account get a role: by an association, which wins, or by its annotation. */
function identityIn(
  world: World,
  account: Reference,
): { giver: Resource; role: Reference; isIrsa: boolean } | undefined {
  const [association] = world.users(account, PodIdentity);
  const giver = association ?? world.thing(account);
  const role = world.ref(giver, association ? ROLE : ANNOTATED_ROLE);
  return giver && role ? { giver, role, isIrsa: !association } : undefined;
}

const LOSES_AWS = (who: string): string => `This update takes the AWS access of ${who}.`;

function canAssume(
  world: World,
  account: string,
  { giver, role: key, isIrsa }: NonNullable<ReturnType<typeof identityIn>>,
): Answer {
  const [lost, role] = [world.lacks(key), world.thing(key)];
  if (lost) return broken({ id: "role", says: LOSES_AWS, by: [lost], ...GONE });
  if (!Role.is(role) || contains(role.inputs.assumeRolePolicy, UNKNOWN)) return holds(giver);
  const { namespace = "", name } = identityOf(idIn(account));
  const policy = role.inputs.assumeRolePolicy;
  const isTrusted = isIrsa
    ? trustsAccount(policy, namespace, name)
    : ["sts:AssumeRole", "sts:TagSession"].every((action) => trustsService(policy, POD_IDENTITY, action));
  if (isTrusted) return holds(giver, role);
  return broken({
    ...{ id: "trust", says: LOSES_AWS, by: [role, giver], blamesOne: true, foldsUnder: ["irsa-trust-valid"] },
    fault: (who) => `The pods of ${who} cannot assume ${named(role)}.`,
    cause: `the trust policy of ${named(role)} does not let in their service account.`,
    fix: isIrsa
      ? "keep that account's subject in the trust policy."
      : `allow sts:AssumeRole and sts:TagSession for ${POD_IDENTITY}.`,
  });
}

function accessOf(world: World, workload: Resource): Answers {
  const old = world.asToday(workload);
  const [account, oldAccount]: [Reference, Reference] = [
    accountOf(world, workload),
    accountOf(world.today, old),
  ];
  const [now, before] = [identityIn(world, account), identityIn(world.today, oldAccount)];
  if (!before || world.lacks(account) || isOpaque(oldAccount)) return {};
  if (isOpaque(account)) return { aws: UNSEEN };
  if (!now)
    return {
      aws: broken({
        ...{ id: "identity", says: LOSES_AWS, by: [before.giver, workload], blamesOne: true },
        cause:
          "their service account no longer has a role, by its annotation or by a Pod Identity association.",
        fix: "give it one again.",
      }),
    };
  // A running pod keeps the role that it was started with.
  const hasPods = !CronJob.is(workload) && !world.isNew(workload);
  const keepsPods = before.isIrsa && hasPods && !restartsPods(world, old, workload);
  const running =
    keepsPods && (now.role !== before.role || !now.isIrsa) ? canAssume(world, oldAccount, before) : holds();
  const restart = "To change roles, keep the old one as it is until the pods have been restarted.";
  return {
    aws: canAssume(world, account, now),
    running:
      running.state === "broken"
        ? broken({
            ...{
              ...running,
              id: "restart",
              fault: undefined,
              fix: `${running.fix} ${restart}`,
              mend: (fix): string => `${fix} ${restart}`,
            },
            says: (who) =>
              `This update takes the AWS access of the running pods of ${who}, which it does not restart.`,
          })
        : running,
  };
}

export const workloadsCanStart = defineCheck(
  ofEach(WORKLOADS, (workload, world) => {
    const used = NAMED_BY_PODS.flatMap((kind) => world.refs(workload, kind));
    return {
      ...Object.fromEntries(used.map((key) => [String(key), isThere(world, key)])),
      ...Object.fromEntries(
        keyReferencesOf(workload).map((reference) => [
          JSON.stringify([reference.kind.name, reference.source, reference.key]),
          keepsKey(world, workload, reference),
        ]),
      ),
      ...accessOf(world, workload),
      known: namesWhatIsKnown(world, workload, NAMED_BY_PODS, "object"),
    };
  }),
);
