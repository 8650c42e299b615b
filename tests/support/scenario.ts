import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./process";
import type { TestStack } from "./stack";
import { refuseUnknown } from "./known-names";

import type { Expected } from "./says";

type Program = (printed?: string) => unknown;

/** A change to a stack, and what the pack says of it. Programs are functions made of `building-blocks.ts`. */
export interface Scenario {
  /** Deployed, in order, without the pack. */
  before?: Program | Program[];
  /** What happens to the stack or the cluster next. */
  meanwhile?: (stack: TestStack) => Promise<unknown>;
  after: Program;
  /** For `after` and the fix: `flags`, `env` and the policy `config`. */
  options?: Record<string, any>;
  /** The change is made with `up --skip-preview`, and not previewed. */
  skipsPreview?: boolean;
  /** The preview passes, and the findings are those of the update that follows it. */
  stopsInUpdate?: boolean;
  /** Every policy that reports, and every policy that only warns, each with what it must say. */
  findings?: Record<string, Expected | Expected[]>;
  warns?: Record<string, Expected | Expected[]>;
  /** What the CLI must also print. */
  prints?: RegExp;
  /**
   * The suggested fix: programs, which are given what the pack printed. All but the last are deployed, and the last must
   * pass in silence. `undo` is the deployed program, `again` is `after`, and `waiver` is `after` with the printed waivers.
   */
  fix?: Program | Program[] | "undo" | "again" | "waiver";
  /** The part of the fix that is no change to the program. */
  fixFirst?: (stack: TestStack) => Promise<unknown>;
  fixOptions?: Record<string, unknown>;
  /** The scenario that applies the same fix, where doing so here would spoil `live`. */
  sameFixAs?: string;
  /** After the fix has passed, it is deployed too, and must keep the watched object or bring it back. */
  fixLeaves?: "kept" | "recreated";
  /** The real engine's plan for aws-auth. Needed only where that alone does not give the pack's verdict. */
  plan?: "replace" | "delete" | "update" | "none";
  /** The steps that nothing shown to a policy gives away, as `<name>: <outcome>`. */
  mispredicts?: string[];
  /** What `pulumi up` does to the live object: without the pack if the pack blocks it, and with the pack if not. */
  live?: "kept" | "recreated" | "gone" | "refused";
  /** The ConfigMap to watch, if not aws-auth, and what its data must then be. */
  watch?: [namespace: string, name: string];
  liveData?: (data: Record<string, string>) => boolean;
  /** It names an endpoint or a version that the real Kubernetes provider must not be given. */
  standInsOnly?: boolean;
  /**
   * `npm test` runs it too, on a stand-in for the engine. False if only the real one can show it, such as a refresh.
   * Otherwise settings for `replay`, which stand in for what `options` does to the pack's process.
   */
  inProcess?: false | Record<string, unknown>;
  /** It runs on the oldest supported CLI too, or only there. */
  onOldCli?: boolean | "only";
  /** The pack cannot read the state, or is not shown the program's end, so it must predict no step. */
  hasNoPlan?: boolean;
  /** The preview fails by itself, whatever the pack says. */
  crashes?: boolean;
}

const OPTIONS =
  `before meanwhile after options skipsPreview stopsInUpdate findings warns prints fix fixFirst fixOptions
  sameFixAs fixLeaves plan mispredicts live watch liveData standInsOnly inProcess onOldCli hasNoPlan crashes`.split(
    /\s+/,
  );

/** Marks these scenarios to run on both CLIs. */
export const onBothClis = (scenarios: Record<string, Scenario>): Record<string, Scenario> =>
  Object.fromEntries(Object.entries(scenarios).map(([title, each]) => [title, { onOldCli: true, ...each }]));

/** Part of a scenario: what a failed replacement leaves in state, and how the finding says to remove it. */
export const oldCopyOf = (name) => ({
  meanwhile: (stack) =>
    stack.editState((resources) =>
      resources.push({ ...resources.find(({ urn }) => urn.endsWith(`::${name}`)), delete: true }),
    ),
  fixFirst: (stack) => stack.editState((resources) => resources.pop()),
  fix: "again" as const,
});

const FOLDER = join(ROOT, "tests", "rules");

export function allScenarios() {
  return readdirSync(FOLDER).flatMap((name) => {
    const file = join(FOLDER, name, "scenarios.ts");
    if (!existsSync(file)) return [];
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- one for each rule
    const { scenarios } = require(file);
    for (const [title, scenario] of Object.entries<Scenario>(scenarios))
      refuseUnknown(`option of "${title}"`, Object.keys(scenario), OPTIONS);
    return Object.entries<Scenario>(scenarios).map(([title, scenario]) => ({
      file,
      group: name,
      title,
      scenario,
    }));
  });
}
