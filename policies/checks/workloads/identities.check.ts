import { PodIdentity } from "../../providers/aws/eks";
import { ROLE } from "../../providers/aws/object-kinds";
import { defineCheck, fail, NOT_VISIBLE, ofEach, pass } from "../check";

/** An association that names a role by text may mean one that Pulumi does not manage. A stack's own output does not. */
export const associationsHaveRoles = defineCheck(
  ofEach([PodIdentity], (association, snapshot) => {
    const role = snapshot.ref(association, ROLE);
    if (snapshot.get(role) ?? snapshot.lacks(role)) return { role: pass() };
    if (typeof role !== "string" || !snapshot.isFromReadStack(association, "roleArn"))
      return { role: NOT_VISIBLE };
    return {
      role: fail({
        id: "role",
        onlyWarns: true,
        consequence: (who) =>
          `This update gives ${who} a role that its stack does not have, so its pods get no credentials.`,
        fault: (who) => `The role of ${who} is in none of these stacks, so its pods may get no credentials.`,
        cause: "its roleArn came from a stack that does not have such a role.",
        fix: "put the role back in that stack, or give the association another.",
      }),
    };
  }),
);
