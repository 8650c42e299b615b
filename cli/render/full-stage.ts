import { policyNamed } from "../policies";
import type { ReportedOutcome } from "../report";

/** Only a lower stage, or a lower level in the config, keeps it from blocking. */
export const blocksOnlyAtFull = ({ policy, status, blocks, exceptions }: ReportedOutcome): boolean =>
  status === "reported" && !blocks && !exceptions && policyNamed(policy)?.level === "mandatory";
