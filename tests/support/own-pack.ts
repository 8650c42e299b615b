import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "./command";
import { ROOT } from "./process";

/** A user's pack: those of our policies that are named, and then a rule that keeps every resource of `type`. */
export function ownPack(t, type, ...ours) {
  const folder = folderWith(t, {
    "PulumiPolicy.yaml": "runtime: nodejs\n",
    "package.json": { name: "own", version: "1.0.0" },
    "index.js": `
      const { changePolicy, eksGuardPolicies } = require(${JSON.stringify(join(ROOT, "dist", "policies", "library.js"))});
      const stays = changePolicy({
        ...{ name: "stays", description: "It stays.", enforcementLevel: "mandatory", types: ["${type}"] },
        validateChange: ({ op, name }, report) => ["replace", "delete"].includes(op) && report(op + " of " + name),
      });
      const ours = eksGuardPolicies().filter(({ name }) => ${JSON.stringify(ours)}.includes(name));
      new (require("@pulumi/policy").PolicyPack)("own", { policies: [...ours, stays] });`,
  });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  return folder;
}
