import type { Explanation } from "../model/explanation";
import type { Resource } from "../model/resource";
import type { Finding } from "../rule";
import { named } from "./wording";

export const OLD_COPY: Explanation = {
  cause: "an unfinished replacement left an old copy of it in state, and both copies are the same object.",
  fix: 'run `pulumi stack export`, remove its entry marked "delete": true, and run `pulumi stack import`.',
};

export const oldCopyFinding = (resource: Resource): Finding => ({
  id: "old-copy",
  resource,
  consequence: `This update deletes ${named(resource)}. The update will succeed, and Pulumi's state will still show the object.`,
  ...OLD_COPY,
});
