// A role that pods or nodes use keeps what it may do. `roles.check.ts` judges the policies that EKS itself needs.
import { CLUSTER_UNREAD } from "../../explain/loss";
import { listed, named } from "../../explain/wording";
import {
  denials,
  deniesAlways,
  lostActions,
  normalForm,
  type Statement,
  statementsOf,
  textsOf,
} from "../../formats/iam-policy";
import type { Key } from "../../inventory/identity";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { contains, differs, isOpaque, SEALED, UNKNOWN, type Value } from "../../model/value";
import { Addon, PodIdentity } from "../../providers/aws/eks";
import { Attachment, Policy, Role, RolePolicy } from "../../providers/aws/iam";
import { POLICY } from "../../providers/aws/object-kinds";
import { documentsOf } from "../../providers/aws/policy-documents";
import { ServiceAccount } from "../../providers/kubernetes/config";
import { SERVICE_ACCOUNT } from "../../providers/kubernetes/object-kinds";
import { defineCheck, fail, type Fail, pass, type Results } from "../check";
import { nodesWithRole } from "../nodes/nodes";
import { identityIn } from "../workloads/dependencies.check";
import { WORKLOADS } from "../workloads/pods";
import { grantsOf, managedFamily, managedName, type Permission, rolesOf, roleUsesOf } from "./role-policies";

/** One policy of a role. */
interface Held {
  /** What attaches it, and what declares its text. */
  readonly givers: readonly Resource[];
  readonly arn: Value;
  /** Undefined if no stack declares it. */
  readonly document: Value;
}

const EVERYTHING = { Action: "*", Resource: "*" };
const KNOWN_DOCUMENTS = new Map<string | undefined, Value>([
  ["AdministratorAccess", { Statement: { Effect: "Allow", ...EVERYTHING } }],
  ["AWSDenyAll", { Statement: { Effect: "Deny", ...EVERYTHING } }],
]);

function heldBy(snapshot: Snapshot, role: Key): Held[] {
  const own = snapshot.get(role);
  const inline = (own ? documentsOf(snapshot.inputs(own)) : []).map((document): Held => ({
    givers: [own ?? []].flat(),
    arn: undefined,
    document,
  }));
  const granted = grantsOf(snapshot, role).map(({ giver, arn }): Held => {
    if (RolePolicy.is(giver)) return { givers: [giver], arn, document: giver.inputs.policy };
    const [key] = Attachment.is(giver)
      ? snapshot.refs(giver, POLICY)
      : snapshot.inventory.keysIn(POLICY, arn, giver);
    const policy = snapshot.get(key);
    if (Policy.is(policy)) return { givers: [giver, policy], arn, document: policy.inputs.policy };
    return { givers: [giver], arn, document: isOpaque(arn) ? arn : KNOWN_DOCUMENTS.get(managedName(arn)) };
  });
  return [...inline, ...granted];
}

const isHidden = ({ document }: Held): boolean => contains(document, UNKNOWN) || contains(document, SEALED);
const parsed = perSnapshot((_, document: Value): Statement[] => statementsOf(document));

/** What runs with a role: nodes, add-ons and the workloads of its service accounts. */
function usersOf(snapshot: Snapshot, role: Key): { running: Resource[]; accounts: Resource[] } {
  const accounts = snapshot.users(role, ServiceAccount, PodIdentity);
  const workloads = accounts
    .flatMap(
      (each) => (PodIdentity.is(each) ? snapshot.ref(each, SERVICE_ACCOUNT) : snapshot.keyOf(each)) ?? [],
    )
    .filter((account) => identityIn(snapshot, account)?.role === role)
    .flatMap((account) => snapshot.users(account, ...WORKLOADS));
  const nodes = nodesWithRole(snapshot, role).map(({ resource }) => resource);
  return { running: [...nodes, ...snapshot.users(role, Addon), ...workloads], accounts };
}

const needsOf = (snapshot: Snapshot, role: Key): Permission[] =>
  [...nodesWithRole(snapshot, role).map(({ maker }) => maker), ...snapshot.users(role, Addon)]
    .flatMap((user) => roleUsesOf(snapshot, user))
    .flatMap((use) => (use.role === role ? use.permissions : []));

/** Only what is plainly an action is printed, and not even that if it may come from a secret. */
function inWords(actions: readonly string[], held: readonly Held[]): string {
  const isSecret = held.some(({ givers }) => givers.some(({ holdsSecret }) => holdsSecret));
  return isSecret || actions.length === 0 || !actions.every((action) => /^[\w*?:-]{1,128}$/.test(action))
    ? "some actions"
    : listed(actions);
}

type Change = Pick<Fail, "cause" | "fix"> & {
  readonly id: string;
  readonly does: string;
  readonly held: readonly Held[];
  readonly isFatal: boolean;
};

interface Sides {
  readonly before: readonly Held[];
  readonly after: readonly Held[];
  readonly statementsIn: (held: readonly Held[]) => Statement[];
}

function newDenial({ before, after, statementsIn }: Sides, needs: readonly Permission[]): Change | undefined {
  if (before.some(isHidden)) return undefined;
  const old = new Set(denials(statementsIn(before)).map(normalForm));
  const newIn = (some: readonly Held[]): Statement[] =>
    denials(statementsIn(some)).filter((denial) => !old.has(normalForm(denial)));
  const held = after.filter((each) => !isHidden(each) && newIn([each]).length > 0);
  if (held.length === 0) return undefined;
  const isDenied = (action: string): boolean => newIn(held).some((denial) => deniesAlways(denial, action));
  const broken = needs.find(({ actions = [] }) => actions.some(isDenied));
  const actions = newIn(held).flatMap(({ Action }) => textsOf(Action));
  const deniesAll = newIn(held).some((denial) => denial.NotAction === undefined && deniesAlways(denial, "*"));
  return {
    id: "deny",
    does: `denies ${deniesAll ? "every action" : inWords(actions, held)} to`,
    held,
    isFatal: broken !== undefined || deniesAll,
    cause: broken
      ? `its new Deny has no condition. What runs with the role then ${broken.without}.`
      : "the role gains a Deny, which wins over every Allow.",
    fix: "limit the Deny to actions and resources that nothing with this role uses.",
  };
}

function lostPermissions(
  sides: Sides,
  needs: readonly Permission[],
  isDeclared: boolean,
): Change | undefined {
  const { before, after, statementsIn } = sides;
  const needed = new Set(needs.flatMap(({ policies }) => policies));
  const kept = new Set(after.map(({ arn }) => managedFamily(arn) ?? arn));
  const gone = before.filter(
    ({ arn, document }) => document === undefined && !kept.has(managedFamily(arn) ?? arn),
  );
  const fix = "keep it until nothing needs it. If it moves to another policy, attach that one first.";
  if (before.length > 0 && after.length === 0)
    return needs.length > 0
      ? undefined
      : {
          id: "permissions",
          does: "takes the last policy from",
          held: before,
          // Whoever declares the role may give it other policies.
          isFatal: isDeclared,
          cause: "the role is left with no policy.",
          fix,
        };
  if (after.some(isHidden) || kept.has("AdministratorAccess")) return undefined;
  const remaining = statementsIn(after);
  const narrowed = before.filter(
    (each) => !isHidden(each) && lostActions(statementsIn([each]), remaining).length > 0,
  );
  const detached = gone.filter(({ arn }) => !needed.has(managedFamily(arn) ?? ""));
  if (narrowed.length + detached.length === 0) return undefined;
  const nameOf = ({ arn, givers }: Held): string =>
    (givers.some(({ holdsSecret }) => holdsSecret) ? undefined : managedName(arn)) ?? "a custom policy";
  const actions =
    narrowed.length > 0 ? [inWords(lostActions(statementsIn(narrowed), remaining), narrowed)] : [];
  return {
    id: "permissions",
    does: `takes ${listed([...actions, ...new Set(detached.map(nameOf))])} from`,
    held: [...narrowed, ...detached],
    isFatal: false,
    cause: "no policy of the role is seen to allow that any more.",
    fix,
  };
}

function judge(role: Key, snapshot: Snapshot): Results {
  const { today } = snapshot;
  const before = heldBy(today, role);
  const after = heldBy(snapshot, role);
  const contentOf = (held: readonly Held[]): Value => held.map(({ arn, document }) => [arn, document]);
  if (snapshot === today || snapshot.lacks(role) || !differs(contentOf(before), contentOf(after)))
    return { permissions: pass(), deny: pass() };
  const statementsIn = (held: readonly Held[]): Statement[] =>
    held.flatMap(({ document }) => parsed(snapshot, document));
  const sides = { before, after, statementsIn };
  const own = snapshot.get(role);
  const changes = [
    // What today's nodes need counts, since `roles.check.ts` knows when they no longer do.
    lostPermissions(sides, needsOf(today, role), own !== undefined),
    newDenial(sides, needsOf(snapshot, role)),
  ].filter((change) => change !== undefined);
  if (changes.length === 0) return {};
  const found = usersOf(snapshot, role);
  const running = found.running.filter(snapshot.isOfToday);
  const mayBeInUse = (account: Resource): boolean =>
    snapshot.isOfToday(account) && !snapshot.hasSeenAll(snapshot.clusterIdOf(account), ...WORKLOADS);
  const users = running.length > 0 ? running : found.accounts.filter(mayBeInUse);
  if (users.length === 0) return {};
  const doubt = running.length > 0 ? "" : ` Could not tell whether pods run with it. ${CLUSTER_UNREAD}`;
  return Object.fromEntries(
    changes.map(({ id, does, held, isFatal, cause, fix }): [string, Fail] => [
      id,
      fail({
        id,
        cause,
        fix,
        by: held.flatMap(({ givers }) => givers),
        affected: users,
        explainsLoss: true,
        onlyWarns: !isFatal || running.length === 0,
        foldsUnder: ["aws-object-not-lost"],
        consequence: (who, edit, culprit) =>
          `${edit} ${does} ${own && culprit.urn !== own.urn ? `${named(own)}, the role` : "the role"} of ${who}.${doubt}`,
      }),
    ]),
  );
}

export const rolesKeepPermissions = defineCheck<Key>({
  subjects: (today) => [
    ...new Set(
      today
        .all(Role, Attachment, RolePolicy)
        .flatMap((each) => rolesOf(today, each))
        .filter((role) => typeof role === "string"),
    ),
  ],
  evaluate: judge,
});
