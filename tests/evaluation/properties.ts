// The four properties of docs/design.md. Each gives the cases that break it, so that a planted fault can be shown to.
import fc from "fast-check";
import { catalogue } from "../../policies/catalogue";
import { resource } from "../support/replay";
import { declared, HARMS, isBlocked, manifest, placed, PLACES, verdictOf } from "./fixtures";

const anyCase = fc.record({
  harm: fc.constantFrom(...Object.keys(HARMS)),
  place: fc.constantFrom(...Object.keys(PLACES)),
});
const shuffled = (items) => fc.shuffledSubarray(items, { minLength: items.length });

async function counterexampleOf(...args: any[]) {
  const settings = { seed: 23, numRuns: 30, endOnFailure: true };
  const details: any = await fc.check((fc.asyncProperty as any)(...args), settings);
  if (details.errorInstance && !/returning false/.test(details.errorInstance.message))
    throw details.errorInstance;
  return details.counterexample?.[0];
}

/** Every harm in every place. */
async function locationDoesNotMatter() {
  for (const [title, harm] of Object.entries(HARMS))
    for (const place of Object.keys(PLACES))
      if (!(await isBlocked(placed(harm, place))) || (await isBlocked(placed({ ...harm, users: [] }, place))))
        return { harm: title, place };
  return undefined;
}

const unrelated = (value) => [
  resource("aws:sqs/queue:Queue", "jobs", { delaySeconds: value }),
  declared(manifest("v1", "ConfigMap", "other", { data: { value: `${value}` } })),
];

const orderDoesNotMatter = () =>
  counterexampleOf(anyCase, shuffled([...catalogue]), fc.nat(9), async ({ harm, place }, rules, value) => {
    const settings = placed(HARMS[harm], place);
    const [cluster, provider, ...rest] = [...settings.program, ...unrelated(value)];
    const varied = {
      ...settings,
      rules,
      deployed: [...settings.deployed, ...unrelated(0)],
      program: [cluster, provider, ...(value % 2 ? rest.reverse() : rest)],
    };
    return `${await verdictOf(varied)}` === `${await verdictOf(settings)}`;
  });

const NO_SOURCES = Object.fromEntries(
  catalogue.filter(({ source }) => source).map(({ name }) => [name, "disabled"]),
);

const onlyProofLifts = () =>
  counterexampleOf(
    anyCase,
    fc.boolean(),
    fc.constantFrom({}, { empty: [] }, { unreadable: null }),
    fc.constantFrom(null, { refuses: ["deployments", "ingresses", "statefulsets", "services"] }),
    async ({ harm }, isUsed, stacks, cluster) => {
      const users = isUsed ? HARMS[harm].users : [];
      const settings = { ...placed({ ...HARMS[harm], users }, "this stack"), stacks, cluster };
      const withSources = await verdictOf(settings);
      return (await verdictOf({ ...settings, config: NO_SOURCES })).every((each) =>
        withSources.includes(each),
      );
    },
  );

const twoStepsAreBlocked = () =>
  counterexampleOf(anyCase, fc.boolean(), async ({ harm, place }, isHarmFirst) => {
    const { before, after, users } = HARMS[harm];
    const edited = users.map((each) => ({ ...each, metadata: { ...each.metadata, labels: { step: "2" } } }));
    const state = (own, objects) => placed({ before: own, after: own, users: objects }, place);
    const between = isHarmFirst ? state(after, users) : state(before, edited);
    const step = (from, to) => isBlocked({ ...from, program: to.program });
    return (await step(state(before, users), between)) || (await step(between, state(after, edited)));
  });

export const PROPERTIES = { locationDoesNotMatter, orderDoesNotMatter, onlyProofLifts, twoStepsAreBlocked };
