// What makes it one evaluation: see "Sources" in docs/design.md.
import test from "ava";
import fc from "fast-check";
import { catalogue } from "../../policies/catalogue";
import { resource } from "../support/replay";
import { declared, HARMS, isBlocked, manifest, placed, PLACES, verdictOf } from "./fixtures";

const anyCase = fc.record({
  harm: fc.constantFrom(...Object.keys(HARMS)),
  place: fc.constantFrom(...Object.keys(PLACES)),
});
const check = (...args: any[]) => fc.assert((fc.asyncProperty as any)(...args), { seed: 23, numRuns: 12 });
const shuffled = (items) => fc.shuffledSubarray(items, { minLength: items.length });

for (const [title, harm] of Object.entries(HARMS))
  for (const place of Object.keys(PLACES))
    test.serial(`location does not matter: ${title}, and its users are in ${place}`, async (t) => {
      const settings = placed(harm, place);
      t.true(await isBlocked(settings), (await verdictOf(settings)).join("\n"));
      t.false(await isBlocked(placed({ ...harm, users: [] }, place)));
    });

test.serial("an unrelated edit does not matter, nor does the order of policies or resources", (t) => {
  const unrelated = (value) => [
    resource("aws:sqs/queue:Queue", "jobs", { delaySeconds: value }),
    declared(manifest("v1", "ConfigMap", "other", { data: { value: `${value}` } })),
  ];
  return check(anyCase, shuffled([...catalogue]), fc.nat(9), async ({ harm, place }, rules, value) => {
    const settings = placed(HARMS[harm], place);
    const [cluster, provider, ...rest] = [...settings.program, ...unrelated(value)];
    const varied = {
      ...settings,
      rules,
      deployed: [...settings.deployed, ...unrelated(0)],
      program: [cluster, provider, ...(value % 2 ? rest.reverse() : rest)],
    };
    t.deepEqual(await verdictOf(varied), await verdictOf(settings));
  });
});

test.serial("a source that finds nothing, or fails, lifts no finding", (t) => {
  const off = { "helm-upgrade-safe": { run: false }, "other-stacks-keep-working": { run: false } };
  const stacks = fc.constantFrom({}, { empty: [] }, { unreadable: null });
  return check(anyCase, fc.boolean(), stacks, async ({ harm }, isUsed, stacks) => {
    const users = isUsed ? HARMS[harm].users : [];
    const settings = { ...placed({ ...HARMS[harm], users }, "this stack"), stacks };
    const withSources = await verdictOf(settings);
    const lifted = (await verdictOf({ ...settings, config: off })).filter(
      (each) => !withSources.includes(each),
    );
    t.deepEqual(lifted, []);
  });
});

test.serial("two steps are no way round", (t) =>
  check(anyCase, fc.boolean(), async ({ harm, place }, isHarmFirst) => {
    const { before, after, users } = HARMS[harm];
    const edited = users.map((each) => ({ ...each, metadata: { ...each.metadata, labels: { step: "2" } } }));
    const state = (own, objects) => placed({ before: own, after: own, users: objects }, place);
    const first = state(before, users);
    const between = isHarmFirst ? state(after, users) : state(before, edited);
    const last = state(after, edited);
    const step = (from, to) => isBlocked({ ...from, program: to.program });
    t.true((await step(first, between)) || (await step(between, last)));
  }),
);
