// These programs are inline ones. `tests/cluster/own-preview.test.ts` and `no-preview.test.ts` have those on disk.
import { awsAuth, role } from "../../support/building-blocks";
import type { Scenario } from "../../support/scenario";

const RULE = "update-is-previewed";
const withOptions = (options) => ({
  skipsPreview: true,
  options: { config: { [RULE]: { enforcementLevel: "mandatory", run: true, ...options } } },
  inProcess: { args: ["up", "--skip-preview", "--client=127.0.0.1:1"] },
});
const guarded = () => awsAuth();

export const scenarios: Record<string, Scenario> = {
  "an inline program is not run twice": {
    ...{ before: guarded, after: guarded, ...withOptions({}) },
    warns: { [RULE]: /inline one.*call stack.preview\(\) before stack.up\(\)/ },
    fix: "again",
  },
  "and is stopped if a preview is required": {
    ...{ before: guarded, after: guarded, ...withOptions({ required: true }) },
    findings: { [RULE]: /inline one/ },
    fix: "again",
  },
  "a stack with nothing to guard": {
    ...{ before: () => role("ci"), after: () => role("ci"), ...withOptions({ required: true }) },
  },
};
