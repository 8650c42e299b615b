import type { Plan } from "./plan";

/** Computes once for each key. Resources never change, so neither does what follows from one alone. */
export function remembered<K extends object, V>(
  compute: (plan: Plan, key: K) => V,
): (plan: Plan, key: K) => V {
  const results = new WeakMap<K, V>();
  return (plan, key) => {
    if (!results.has(key)) results.set(key, compute(plan, key));
    return results.get(key) as V;
  };
}

type Computed<K, V> = (plan: Plan, key: K) => V;

/** Computes once for each key, until the program shows more. */
export const perPlanState = <K, V>(compute: Computed<K, V>): Computed<K, V> =>
  perRevision(compute, ({ program, complete }) => `${program.revision} ${complete}`);

/** For what follows from the deployed state alone. An update's steps leave that as it is. */
export const perDeployedState = <K, V>(compute: Computed<K, V>): Computed<K, V> =>
  perRevision(compute, ({ deployed, complete }) => `${deployed.revision} ${complete}`);

function perRevision<K, V>(compute: Computed<K, V>, revisionOf: (plan: Plan) => string): Computed<K, V> {
  const states = new WeakMap<Plan, { readonly revision: string; readonly results: Map<K, V> }>();
  return (plan, key) => {
    const revision = revisionOf(plan);
    const known = states.get(plan);
    const { results } = known?.revision === revision ? known : { results: new Map<K, V>() };
    states.set(plan, { revision, results });
    if (!results.has(key)) results.set(key, compute(plan, key));
    return results.get(key) as V;
  };
}

/**
 * Fills `results` for `start` and for all that it rests on, those first. It does not recurse, since a chain of
 * dependencies can be longer than the call stack. In a cycle, which damaged state may have, `compute` finds `meanwhile`.
 */
export function settle<K extends object, V>(
  results: WeakMap<K, V>,
  start: K,
  { restsOn, compute, meanwhile }: { restsOn: (key: K) => K[]; compute: (key: K) => V; meanwhile: V },
): V {
  const stack = [start];
  const open = new Set<K>();
  for (let key = stack.at(-1); key; key = stack.at(-1)) {
    if (results.has(key)) {
      stack.pop();
      if (open.delete(key)) results.set(key, compute(key));
    } else {
      results.set(key, meanwhile);
      open.add(key);
      for (const next of restsOn(key)) if (!results.has(next)) stack.push(next);
    }
  }
  return results.get(start) as V;
}
