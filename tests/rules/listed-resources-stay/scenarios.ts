import { aws, role } from "../../support/building-blocks";
import { oldCopyOf, type Scenario } from "../../support/scenario";

const RULE = "listed-resources-stay";
const listing = (...resources) => ({ config: { [RULE]: { resources } } });
// The stand-in replaces whatever changes its name.
const database = (name = "orders") => new aws.rds.Instance("db", { instanceClass: "db.t3.micro", name });

const cases: Record<string, Scenario> = {
  "a database is replaced, and the preview refreshes": {
    before: database,
    after: () => database("sales"),
    options: { ...listing("aws:rds/instance:Instance"), flags: ["--refresh"] },
    findings: { [RULE]: /may replace "db"[^]*run `pulumi refresh` as a step of its own/ },
    fix: "waiver",
  },
  "a type is listed as Pulumi prints it": {
    before: database,
    after: () => role("ci"),
    options: listing("aws:rds:Instance"),
    findings: { [RULE]: /This update deletes "db"/ },
    fix: "undo",
  },
  "a pattern can match no type": {
    after: () => database(),
    options: listing("aws:rds/*"),
    findings: { [RULE]: /protects nothing with "aws:rds\/\*"[^]*write "aws:rds\/\*\*"/ },
    fix: "again",
    fixOptions: listing("aws:rds/**"),
  },
  "the export fails in a stack that only has a database": {
    hasNoPlan: true,
    inProcess: { deployed: null },
    after: () => database(),
    options: { ...listing("aws:rds/**"), env: { EKS_GUARD_PROJECT_DIR: "/" } },
    findings: { [RULE]: /Without the deployed state/ },
    fix: "again",
    fixOptions: listing("aws:rds/**"),
  },
  "a failed update left an old copy of it in state": {
    before: database,
    ...oldCopyOf("db"),
    after: () => database(),
    options: listing("aws:rds/**"),
    findings: { [RULE]: /unfinished replacement left an old copy/ },
  },
};

export const scenarios = Object.fromEntries(
  Object.entries(cases).map(([title, each]) => [title, { ...each, standInsOnly: true }]),
);
