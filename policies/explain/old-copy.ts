import type { Resource } from "../model/resource";
import type { Finding, Story } from "../rule";
import { named } from "./wording";

export const OLD_COPY: Story = {
  cause: "an unfinished replacement left an old copy of it in state, and both copies are the same object.",
  fix: 'run `pulumi stack export`, remove its entry marked "delete": true, and run `pulumi stack import`.',
};

export const oldCopyFinding = (resource: Resource): Finding => ({
  id: "old-copy",
  resource,
  consequence: `This update deletes ${named(resource)}. It ends green, and state says that the object exists.`,
  ...OLD_COPY,
});
