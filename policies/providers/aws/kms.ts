import type * as key from "aws-7/kms/key";
import { flag, text } from "../../model/field";
import type { Instance } from "../../model/resource-type";
import { awsType } from "./aws-type";
import { KEY } from "./object-kinds";
import { changed, changedFrom, changedIfSet } from "./replaces";

export const Key = awsType<key.KeyArgs, key.Key>()({
  noun: "KMS key",
  tokens: {
    "aws:kms/key:Key": {},
    "aws-native:kms:Key": { isEnabled: "enabled", customerMasterKeySpec: "keySpec" },
  },
  links: { is: KEY },
  inputs: {
    keyUsage: text(changedFrom("ENCRYPT_DECRYPT")),
    customerMasterKeySpec: text(changedFrom("SYMMETRIC_DEFAULT")),
    multiRegion: flag(changedIfSet),
    customKeyStoreId: text(changed),
    xksKeyId: text(changed),
    isEnabled: flag(),
  },
  outputs: { arn: text() },
});
export type Key = Instance<typeof Key>;
