import { type Access, accessIn, accessOf, adminsIn, creatorMayHaveAccess } from "../aws/access";
import { OTHER_STACKS } from "../explain/loss-story";
import { named, siteName } from "../explain/wording";
import { type Site } from "../locate/site";
import { textOf } from "../model/value";
import { Cluster } from "../providers/aws/cluster";
import { AccessEntry, AccessPolicy } from "../providers/aws/eks";
import { ROLE } from "../providers/aws/things";
import { AwsAuth } from "../providers/kubernetes/config";
import type { World } from "../world/world";
import { type Answer, type Broken, broken, defineCheck, holds } from "./need";

function lossOfAccess(
  world: World,
  { role, through }: Access,
  now: Access | undefined,
): Omit<Broken, "state" | "id" | "says"> {
  const overriding = now?.through.find(
    (each) => AccessEntry.is(each) && !world.today.thing(world.keyOf(each)),
  );
  return {
    ...{ by: [world.lacks(role), ...through], blamesOne: true, foldsUnder: ["aws-auth-not-deleted"] },
    cause: overriding
      ? `${named(overriding)} has no admin policy, and wins over the mapping in aws-auth.`
      : `${through.slice(0, 1).map(named).join()} no longer makes it an admin, or the cluster stops reading aws-auth.`,
    fix: "keep it an admin: in system:masters, or with AmazonEKSClusterAdminPolicy at cluster scope.",
  };
}

/** A new admin does not count: nobody has seen it sign in. */
function keepsAnAdmin(world: World, site: Site): Answer | undefined {
  const admins = adminsIn(world.today, site);
  if (admins.some((admin) => accessOf(world, site, admin)?.isAdmin)) return holds();
  const [first] = admins;
  const [cluster] = world.today.at(site, Cluster);
  const rescue = world.isElsewhere(site)
    ? ` ${OTHER_STACKS}`
    : cluster && creatorMayHaveAccess(cluster)
      ? " Only its creator may still get in."
      : "";
  const name = siteName(world, site);
  if (!first)
    return broken({
      ...{ id: "no-admin", says: () => "", whom: cluster ? [cluster] : [], onlyWarns: true },
      fault: rescue ? undefined : (): string => `Nobody can manage ${name}. ${OTHER_STACKS}`,
      ...NO_ADMIN,
    });

  const inTwoSteps =
    "add the new admin in one update, check that it can sign in, and remove the old one in the next.";
  return broken({
    ...{
      id: "last-admin",
      ...lossOfAccess(world, first, accessOf(world, site, first)),
      onlyWarns: rescue !== "",
    },
    whom: cluster ? [cluster] : [],
    says: () => `This update removes every admin that ${name} has today.${rescue}`,
    ...(adminsIn(world, site).length > 0 && {
      fix: inTwoSteps,
      mend: (): string => inTwoSteps,
    }),
  });
}

export const NO_ADMIN = {
  cause: "its creator gets no access, and this stack gives it no admin.",
  fix: "add an access entry, and associate AmazonEKSClusterAdminPolicy with it at cluster scope.",
};

export const adminsStay = defineCheck<Site>({
  subjects: (today) => today.sitesOf(Cluster, AccessEntry),
  ask(site, world) {
    if (!world.hasSite(site)) return {};
    const today = accessIn(world.today, site);
    const own = world.providersOf(site).flatMap((provider): [string, Answer][] => {
      const role = textOf(world.things.keysIn(ROLE, world.roleOf(provider), provider)[0]) ?? "";
      const old = today.get(role);
      if (!old || (provider.side === "deployed" && !world.has(provider))) return [];
      const next = accessOf(world, site, old);
      const says = (): string =>
        `This update takes access to ${siteName(world, site)} from the role that ${named(provider)} signs in with, so that later updates fail with Unauthorized or Forbidden.`;
      return [
        [
          provider.urn,
          next && (next.isAdmin || !old.isAdmin)
            ? holds()
            : broken({ id: "own-role", whom: [provider], says, ...lossOfAccess(world, old, next) }),
        ],
      ];
    });
    return { admin: keepsAnAdmin(world, site), ...Object.fromEntries(own) };
  },
  stops: { preview: [AccessEntry, AccessPolicy, AwsAuth] },
});
