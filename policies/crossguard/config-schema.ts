import type { PolicyConfigSchema } from "@pulumi/policy";
import { MOST_STACK_WAIVER_DAYS } from "../report/config";
import type { Rule } from "../rule";

export function configSchemaOf(rule: Rule): PolicyConfigSchema {
  const options = Object.entries(rule.options ?? {}).map(
    ([name, description]) =>
      [
        name,
        {
          type: "boolean",
          description: `${description} ${rule.defaultOptions?.includes(name) ? "On" : "Off"} by default.`,
        },
      ] as const,
  );
  const lists = Object.entries(rule.lists ?? {}).map(
    ([name, description]) => [name, { type: "array", items: { type: "string" }, description }] as const,
  );
  return {
    properties: {
      allow: {
        type: "array",
        description: "Waivers. Each covers one resource and everything under it.",
        items: {
          type: "object",
          required: ["urn", "reason"],
          additionalProperties: false,
          properties: {
            urn: {
              type: "string",
              description: "The URN of the resource or of an ancestor. Its stack part may be *.",
            },
            finding: {
              type: "string",
              description: "The id of the one finding that it covers. Without it, all.",
            },
            cause: {
              type: "string",
              description: "The cause that it covers, as the finding prints it. Without it, any.",
            },
            only: {
              type: "array",
              items: { type: "string" },
              description: "The only resources that it covers, each as the <type>::<name> that ends its URN.",
            },
            reason: { type: "string", description: "Printed whenever the waiver is used." },
            expires: { type: "string", description: "The last day on which it applies: YYYY-MM-DD, in UTC." },
          },
        },
      },
      blockOnWarnings: {
        type: "boolean",
        description: "Report this policy's warnings, and what it could not tell, at the policy's level.",
      },
      stackWaiverDays: {
        type: "integer",
        minimum: 0,
        maximum: MOST_STACK_WAIVER_DAYS,
        description: "Let a stack waive this policy under eks-guard:waivers, for at most this many days.",
      },
      ...Object.fromEntries(options),
      ...Object.fromEntries(lists),
    },
  };
}
