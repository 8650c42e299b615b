// These programs are inline ones. `tests/cluster/own-preview.test.ts` and `no-preview.test.ts` have those on disk.
import { aws, awsAuth } from "../../support/building-blocks";
import type { Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "update-is-previewed";
const withOptions = (options) => ({
  skipsPreview: true,
  options: { config: { [RULE]: { enforcementLevel: "mandatory", run: true, ...options } } },
  inProcess: { args: ["up", "--skip-preview", "--client=127.0.0.1:1"] },
});
const bucket = () => new aws.s3.BucketV2("logs");
const guarded = () => awsAuth();

export const scenarios: Record<string, Scenario> = {
  "an inline program is not run twice": {
    before: guarded,
    after: guarded,
    ...withOptions({}),
    warns: { [RULE]: says("not-run", "stack.preview", "stack.up") },
    fix: "again",
  },
  "and is stopped if a preview is required": {
    before: guarded,
    after: guarded,
    ...withOptions({ required: true }),
    findings: { [RULE]: says("not-run") },
    fix: "again",
  },
  "a stack with nothing to guard": {
    before: bucket,
    after: bucket,
    ...withOptions({ required: true }),
  },
};
