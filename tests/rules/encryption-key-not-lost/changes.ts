import type { Change } from "../../support/changes/change";
import { only, says } from "../../support/says";

const key = (w, args = {}, name = "key", opts?) => w.aws("kms.Key", name, args, opts);
const encrypted = (w, keyArn, opts?) =>
  w.cluster({ encryptionConfig: { resources: ["secrets"], provider: { keyArn } } }, opts);

export const changes: Record<string, Change> = {
  "the key is renamed": {
    program: (w) =>
      encrypted(
        w,
        key(w, {}, w.at("key", "secrets"), { aliases: w.at([], [], [{ name: w.name("key") }]) }).arn,
      ),
    reports: says("deleted"),
    fix: "one step",
  },
  "the key goes, and the cluster ignores the change": {
    program: (w) =>
      encrypted(w, w.before ? key(w).arn : "arn:aws:kms:us-west-2:111122223333:key/other", {
        ignoreChanges: ["encryptionConfig"],
      }),
    reports: says("deleted"),
    fix: "undo",
  },
  "the key is replaced": {
    program: (w) => encrypted(w, key(w, { multiRegion: !w.before }).arn),
    reports: only(says("deleted", "multiRegion")),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "the key is disabled": {
    program: (w) => encrypted(w, key(w, { isEnabled: w.before }).arn),
    reports: says("disabled"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "keyArn changes": {
    program: (w) =>
      encrypted(
        w,
        w.at(0, 1, 0)
          ? [key(w), key(w, {}, "next")][1].arn
          : [key(w, { enableKeyRotation: !w.before }), key(w, {}, "next")][0].arn,
      ),
    reports: says("changed"),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "rotation and tags": {
    program: (w) => encrypted(w, key(w, w.at({}, { enableKeyRotation: true, tags: { team: "a" } })).arn),
  },
  "another key goes": { program: (w) => [encrypted(w, key(w).arn), w.before && key(w, {}, "other")] },
  "encryption is added": { program: (w) => (w.before ? w.cluster() : encrypted(w, key(w).arn)) },
};
