import type {
  ResourceValidation,
  ResourceValidationArgs,
  ResourceValidationPolicy,
  StackValidation,
} from "@pulumi/policy";
import type { Host } from "../evaluate/host";
import { Runner } from "../evaluate/runner";
import type { ShownResource } from "../plan/record";
import type { Rule } from "../rule";
import { isDocsUrl, urlOfPage } from "../run/pages";
import { CallbackScheduler } from "./callback-scheduler";
import { configSchemaOf } from "./config-schema";
import { markedProps } from "./sdk-deserialiser";

export type GuardPolicy = ResourceValidationPolicy & { readonly validateStack?: StackValidation };

const shown = ({ urn, type, name, props, opts, provider }: ResourceValidationArgs): ShownResource => ({
  urn,
  type,
  name,
  props,
  opts,
  provider,
  markedProps: () => markedProps(props),
});

export const toPolicies = (rules: readonly Rule[], host: Host): GuardPolicy[] => rules.map(policyMaker(host));

/** Makes one CrossGuard policy for each rule that it is given. They share one plan, and each works as the only one enabled. */
export function policyMaker(host: Host): (rule: Rule) => GuardPolicy {
  const runner = new Runner(host);
  const enabled = new Set<Rule>();
  const resourceScheduler = new CallbackScheduler(enabled);
  const stackScheduler = new CallbackScheduler(enabled);

  return (rule) => {
    const validateResource: ResourceValidation = async (args, report) => {
      runner.configure(rule, args.getConfig());
      const violations = await resourceScheduler.take(
        rule,
        args.urn,
        () => runner.record(shown(args)),
        (due) => runner.evaluateResource(due, args.urn),
      );
      for (const { message } of violations) report(message);
    };
    const validateStack: StackValidation = async (args, report) => {
      runner.configure(rule, args.getConfig());
      const violations = await stackScheduler.take(
        rule,
        "stack",
        () => runner.recordEnd(args.resources),
        (due) => runner.evaluateStack(due),
      );
      for (const { message, urn } of violations) report(message, urn);
    };
    const remediateResource: ResourceValidationPolicy["remediateResource"] = async (args) => {
      runner.configure(rule, args.getConfig());
      const inputs = await runner.remediate(rule, shown(args));
      // Only the SDK's own object remembers which values are secret.
      return (inputs && Object.assign(args.props, inputs)) as Record<string, unknown>;
    };
    const { name, displayName, description, remediationSteps, severity } = rule;
    return {
      name,
      displayName,
      description,
      remediationSteps,
      severity,
      url: rule.url ? [rule.url].find(isDocsUrl) : urlOfPage(`rules/${name}.md`),
      enforcementLevel: rule.level,
      tags: rule.watches ? [] : ["eks", ...rule.tags],
      configSchema: configSchemaOf(rule),
      remediateResource: rule.remediate && remediateResource,
      get validateResource(): ResourceValidation[] {
        return resourceScheduler.isDue(rule) ? [validateResource] : [];
      },
      get validateStack(): StackValidation | undefined {
        return stackScheduler.isDue(rule) ? validateStack : undefined;
      },
    };
  };
}
