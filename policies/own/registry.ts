import type { Providers } from "../plan/provider-model";
import { providers } from "../providers";
import type { Rule } from "../rule";

/** The rule behind each policy that the library has made. */
export const ruleOf = new WeakMap<object, Rule>();

/** The list may still grow. */
export const providersFor = (rules: readonly Rule[]): Providers => ({
  ...providers,
  isWatched: (resource) => rules.some(({ watches }) => watches?.(resource)),
});
