import type {
  ResourceValidation,
  ResourceValidationArgs,
  ResourceValidationPolicy,
  StackValidation,
} from "@pulumi/policy";
import { Judge } from "../findings/judge";
import type { Surroundings } from "../findings/surroundings";
import type { ShownResource } from "../plan/record";
import type { Rule } from "../rule";
import { isDocsUrl, urlOfPage } from "../run/pages";
import { configSchemaOf } from "./config-schema";
import { Rota } from "./rota";
import { markedProps } from "./sdk-deserialiser";

export type GuardPolicy = ResourceValidationPolicy & { readonly validateStack?: StackValidation };

const shown = ({ urn, type, name, props, opts, provider }: ResourceValidationArgs): ShownResource => ({
  ...{ urn, type, name, props, opts, provider },
  markedProps: () => markedProps(props),
});

export const toPolicies = (rules: readonly Rule[], surroundings: Surroundings): GuardPolicy[] =>
  rules.map(policyMaker(surroundings));

/** Makes one CrossGuard policy for each rule that it is given. They share one plan, and each works as the only one enabled. */
export function policyMaker(surroundings: Surroundings): (rule: Rule) => GuardPolicy {
  const judge = new Judge(surroundings);
  const enabled = new Set<Rule>();
  const [resourceRota, stackRota] = [new Rota(enabled), new Rota(enabled)];

  return (rule) => {
    const validateResource: ResourceValidation = async (args, report) => {
      judge.configure(rule, args.getConfig());
      const violations = await resourceRota.take(
        rule,
        args.urn,
        () => judge.record(shown(args)),
        (due) => judge.judgeResource(due, args.urn),
      );
      for (const { message } of violations) report(message);
    };
    const validateStack: StackValidation = async (args, report) => {
      judge.configure(rule, args.getConfig());
      const violations = await stackRota.take(
        rule,
        "stack",
        () => judge.recordEnd(args.resources),
        (due) => judge.judgeStack(due),
      );
      for (const { message, urn } of violations) report(message, urn);
    };
    const remediateResource: ResourceValidationPolicy["remediateResource"] = async (args) => {
      judge.configure(rule, args.getConfig());
      const inputs = await judge.remediate(rule, shown(args));
      // Only the SDK's own object remembers which values are secret.
      return (inputs && Object.assign(args.props, inputs)) as Record<string, unknown>;
    };
    const { name, displayName, description, remediationSteps, severity } = rule;
    return {
      ...{ name, displayName, description, remediationSteps, severity },
      url: rule.url ? [rule.url].find(isDocsUrl) : urlOfPage(`rules/${name}.md`),
      enforcementLevel: rule.level,
      tags: rule.watches ? [] : ["eks", ...rule.tags],
      configSchema: configSchemaOf(rule),
      remediateResource: rule.remediate && remediateResource,
      get validateResource(): ResourceValidation[] {
        return resourceRota.isDue(rule) ? [validateResource] : [];
      },
      get validateStack(): StackValidation | undefined {
        return stackRota.isDue(rule) ? validateStack : undefined;
      },
    };
  };
}
