import { changePolicy, type GuardPolicy } from "eks-guard";

export const databasesStay: GuardPolicy = changePolicy({
  name: "databases-stay",
  description: "A database must not be replaced or shrink.",
  enforcementLevel: "mandatory",
  types: ["aws:rds/instance:Instance"],
  validateChange({ op, before, after, retained }, reportViolation): void {
    if ((op === "replace" || op === "delete") && !retained)
      reportViolation("This update loses the database.");
    else if (op === "update" && after.allocatedStorage < before.allocatedStorage)
      reportViolation("It shrinks.");
  },
});

export const parametersStayEncrypted: GuardPolicy = changePolicy({
  name: "parameters-stay-encrypted",
  description: "An encrypted parameter must keep its name and stay encrypted.",
  enforcementLevel: "mandatory",
  types: ["aws:ssm/parameter:Parameter"],
  validateChange({ op, before, after }, reportViolation): void {
    if (op === "create" || before.type !== "SecureString") return;
    if (op === "replace") reportViolation(`Whatever reads ${before.name} will no longer find it.`);
    else if (op === "update" && after.type !== "SecureString") reportViolation("It becomes plain text.");
  },
});
