import test from "ava";
import { Groups } from "../../policies/evaluate/groups";
import { helmSource } from "../../policies/sources/helm/source";
import { stacksSource } from "../../policies/sources/stacks/source";
import { PROPERTIES } from "./properties";

/** For each property: its title, and a fault as an object, a method, and what takes the method's place. */
const CASES = {
  locationDoesNotMatter: [
    "location does not matter",
    "other stacks are never read",
    [stacksSource, "load", () => async (plan) => plan],
  ],
  orderDoesNotMatter: [
    "an unrelated edit does not matter, nor does the order of policies or resources",
    "findings are dropped when the program also has a queue",
    [
      Groups.prototype,
      "group",
      (group) =>
        function (plan, evaluated) {
          return group.call(
            this,
            plan,
            plan.program.all().some(({ name }) => name === "jobs") ? [] : evaluated,
          );
        },
    ],
  ],
  onlyProofLifts: [
    "a source that finds nothing, or fails, lifts no finding",
    "reading other stacks counts as seeing everything",
    [
      Groups.prototype,
      "group",
      (group) =>
        function (plan, evaluated) {
          const hasRead = plan.coverage.length > 0;
          return group.call(
            this,
            plan,
            evaluated.filter(({ finding }) => !(hasRead && finding.onlyWarns)),
          );
        },
    ],
  ],
  twoStepsAreBlocked: [
    "two steps are no way round",
    "a release is seen only in the update that changes it",
    [
      helmSource,
      "load",
      (load) =>
        (plan, _, ...rest) =>
          load(plan, [], ...rest),
    ],
  ],
} as const;

for (const [name, [title, fault, [holder, method, faulty]]] of Object.entries<any>(CASES)) {
  test.serial(title, async (t) => t.is(await PROPERTIES[name](), undefined));

  test.serial(`that property catches a planted fault: ${fault}`, async (t) => {
    const sound = holder[method];
    holder[method] = faulty(sound);
    t.teardown(() => (holder[method] = sound));
    t.truthy(await PROPERTIES[name]());
  });
}
