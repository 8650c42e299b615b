// The tests' config lists the type of SSM parameters, and any resource whose name starts with "listed".
import type { Change } from "../../support/changes/change";
import { says } from "../../support/says";

const parameter = (w, args) =>
  w.aws("ssm.Parameter", "setting", { type: "String", insecureValue: "a", ...args });

export const changes: Record<string, Change> = {
  "a listed type is replaced, as only the preview shows": {
    program: (w) => parameter(w, { name: w.name(w.at("a", "b")) }),
    reports: says("replaced", "aws:ssm/parameter:Parameter"),
    fix: "waiver",
  },
  "a listed type is updated": { program: (w) => parameter(w, { insecureValue: w.at("a", "b") }) },
  "a listed URN is replaced": {
    program: (w) => w.role("listed", { path: w.at("/", "/team/") }),
    reports: says("replaced"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "a listed URN is deleted": {
    program: (w) => w.before && w.role("listed"),
    reports: says("deleted"),
    fix: "undo",
  },
  "another resource is deleted": { program: (w) => w.before && w.role("other") },
  "a listed URN leaves with the resource that its deletedWith names": {
    program: (w) => w.before && w.role("listed", {}, { deletedWith: w.role("owner") }),
    reports: says("deleted"),
    fix: "undo",
  },
  "a listed URN is retained, and leaves": {
    program: (w) => w.before && w.role("listed", {}, { retainOnDelete: true }),
  },
};
