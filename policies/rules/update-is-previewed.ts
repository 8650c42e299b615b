import { listed } from "../explain/wording";
import type { DesiredResource } from "../model/resource";
import { RootStack } from "../model/resource-type";
import type { Plan } from "../plan/plan";
import { type Finding, onDeclared, type Rule, type Settings } from "../rule";

export const updateIsPreviewed: Rule = {
  name: "update-is-previewed",
  displayName: "Update is previewed",
  description: "An update that skips its preview must pass the one that the pack runs for it.",
  remediationSteps: "Fix or waive the findings that it shows, under their own policies.",
  protects: "A preview that can be trusted",
  reports: "An update with no preview, which a preview would block",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "critical",
  tags: ["state"],
  options: {
    run: "Run `pulumi preview`, and so the program once more, before an update that has no preview.",
    required:
      "Also stop an update that cannot have a preview, such as an inline program's. Without this, that is a warning.",
  },
  defaultOptions: ["run"],
  previewsFirst: true,
  checks: [onDeclared([RootStack], check)],
};

function check(resource: DesiredResource, { ownPreview }: Plan, { options }: Settings): Finding | undefined {
  if (ownPreview?.result === "blocked")
    return {
      id: "blocked",
      resource,
      consequence: "This update has no preview, and the one that the pack ran for it is blocked.",
      cause: `that preview breaks ${listed(ownPreview.policies)}.`,
      fix: "resolve or waive what follows, and run the update again.",
      details: ownPreview.lines,
    };
  if (!ownPreview || ownPreview.result === "passed") return undefined;
  const hasFailed = ownPreview.result === "failed";
  return {
    id: "not-run",
    resource,
    consequence: hasFailed
      ? "This update has no preview, and the one that the pack started for it did not finish. Nothing shows what it would delete."
      : "Could not preview this update, so a deletion may be reported only after it has happened.",
    ...ownPreview.problem,
    couldNotTell: !hasFailed && !options.has("required"),
    canBeDeliberate: true,
  };
}
