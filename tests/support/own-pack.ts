import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "./command";
import { ROOT } from "./process";

const KEEPS = `({ op, name }, report) => ["replace", "delete"].includes(op) && report(op + " of " + name)`;

/** A user's pack: those of our policies that are named, and then a rule that keeps every resource of `type`. */
export const ownPack = (t, type, ...ours) => packWithRule(t, type, KEEPS, ...ours);

/** `validateChange` is the rule's code. */
export function packWithRule(t, type, validateChange, ...ours) {
  const folder = folderWith(t, {
    "PulumiPolicy.yaml": "runtime: nodejs\n",
    "package.json": { name: "own", version: "1.0.0" },
    "index.js": `
      const { changePolicy, eksGuardPolicies } = require(${JSON.stringify(join(ROOT, "dist", "policies", "library.js"))});
      const stays = changePolicy({
        name: "stays", description: "It stays.", enforcementLevel: "mandatory", types: ["${type}"],
        validateChange: ${validateChange},
      });
      const ours = eksGuardPolicies().filter(({ name }) => ${JSON.stringify(ours)}.includes(name));
      new (require("@pulumi/policy").PolicyPack)("own", { policies: [...ours, stays] });`,
  });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  return folder;
}
