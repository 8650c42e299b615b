import { aws, role } from "../../support/building-blocks";
import { oldCopyOf, type Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "listed-resources-stay";
const listing = (...resources) => ({ config: { [RULE]: { resources } } });
// The stand-in replaces whatever changes its name.
const database = (name = "orders") => new aws.rds.Instance("db", { instanceClass: "db.t3.micro", name });

const cases: Record<string, Scenario> = {
  "a database is replaced, and the preview refreshes": {
    before: database,
    after: () => database("sales"),
    options: { ...listing("aws:rds/instance:Instance"), flags: ["--refresh"] },
    findings: { [RULE]: says("replaced", '"db"', "`pulumi refresh`") },
    fix: "waiver",
  },
  "a type is listed as Pulumi prints it": {
    before: database,
    after: () => role("ci"),
    options: listing("aws:rds:Instance"),
    findings: { [RULE]: says("deleted", '"db"') },
    fix: "undo",
  },
  "a pattern can match no type": {
    after: () => database(),
    options: listing("aws:rds/*"),
    findings: { [RULE]: says("pattern", '"aws:rds/*"', '"aws:rds/**"') },
    fix: "again",
    fixOptions: listing("aws:rds/**"),
  },
  "the export fails in a stack that only has a database": {
    hasNoPlan: true,
    inProcess: { deployed: null },
    after: () => database(),
    options: { ...listing("aws:rds/**"), env: { EKS_GUARD_PROJECT_DIR: "/" } },
    findings: { [RULE]: says("no-state") },
    fix: "again",
    fixOptions: listing("aws:rds/**"),
  },
  "a failed update left an old copy of it in state": {
    before: database,
    ...oldCopyOf("db"),
    after: () => database(),
    options: listing("aws:rds/**"),
    findings: { [RULE]: says("old-copy") },
  },
};

export const scenarios = Object.fromEntries(
  Object.entries(cases).map(([title, each]) => [title, { ...each, standInsOnly: true }]),
);
