// The data that a destroy deletes. It is listed, and is no finding.
import { hasClaims, isRetainedVolume } from "../checks/storage/volumes";
import { named } from "../explain/wording";
import { isDeleted } from "../inventory/removals";
import type { Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { Volume } from "../providers/kubernetes/storage";
import { holdsVolume, deleterOf } from "./leaks";

/** The ends of the type tokens of what stores data in AWS, or unlocks it. */
const STORES =
  /^aws(?:-native)?:(?:s3\b.*:Bucket(?:V2)?|(?:rds|docdb|neptune|redshift|elasticache|memorydb|msk)\b.*:(?:(?:Db)?(?:Instance|Cluster)|ReplicationGroup)|dynamodb\b.*:Table|(?:ebs|ec2)\b.*:Volume|(?:efs|fsx)\b.*FileSystem|ecr\b.*:Repository|kms\b.*:Key|secretsmanager\b.*:Secret|sqs\b.*:Queue|(?:opensearch|elasticsearch)\w*\b.*:Domain|backup\b.*Vault|(?:cloudwatch|logs)\b.*:LogGroup)$/;

function losesData(plan: Plan, resource: Resource): boolean {
  if (hasClaims(resource)) return deleterOf(plan, resource) !== undefined && holdsVolume(plan, resource);
  const isStore = Volume.is(resource) ? !isRetainedVolume(resource) : STORES.test(resource.type);
  return isStore && isDeleted(plan, resource);
}

export const dataDeletedBy = (plan: Plan): string[] =>
  plan.deployed
    .all()
    .filter((each) => !each.inStack && losesData(plan, each))
    .map((each) => `${named(each)}${each.observed?.size ? ` (${each.observed.size})` : ""}`);
