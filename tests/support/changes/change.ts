import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { ROOT } from "../process";
import type { Expected } from "../says";
import { sharedPieces, World } from "./world";
import { refuseUnknown } from "../known-names";

/** A scenario that runs on the real providers, in one stack with many others. */
export interface Change {
  /** One program for every stage: see `World`. */
  program: (w: World) => unknown;
  /** What its rule must report, or else warn of. With neither, it must be silent. */
  reports?: Expected;
  warns?: Expected;
  /** The other policies that report or warn. */
  also?: string[];
  /** `undo` is stage 0, and `waiver` is stage 1 with the printed waivers. Of two steps, the first is deployed. */
  fix?: "undo" | "waiver" | "one step" | "two steps";
  /** It deletes all its workloads, so where it has a stack to itself `stack-not-emptied` reports that too. */
  emptiesStack?: boolean;
  /** It is also reported before its step in an update that has no preview. */
  stopsWithNoPreview?: boolean;
  /** False if only the real providers can show it. Otherwise `npm test` runs it too, on stand-ins. */
  inProcess?: false;
  /** The API path of an object that the change deletes when it runs without the pack. */
  destroys?: (id: string) => string;
}

const OPTIONS = [
  "program",
  "reports",
  "warns",
  "also",
  "fix",
  "stopsWithNoPreview",
  "inProcess",
  "destroys",
  "rule",
  "emptiesStack",
];

export interface Entry extends Change {
  readonly rule: string;
  readonly title: string;
  readonly index: number;
}

/** Each rule's own, and then the incidents, which name their rule. */
export function allChanges(): Entry[] {
  const folders = [
    ...readdirSync(join(ROOT, "tests", "rules")).map((rule) => join("rules", rule)),
    "incidents",
  ];
  const all = folders.flatMap((folder) => {
    const file = join(ROOT, "tests", folder, "changes.ts");
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- one for each rule
    const changes = existsSync(file) ? Object.entries<Change>(require(file).changes) : [];
    for (const [title, change] of changes)
      refuseUnknown(`option of "${title}"`, Object.keys(change), OPTIONS);
    return changes.map(([title, change]) => ({ rule: basename(folder), title, ...change }));
  });
  return all.map((change, index) => ({ ...change, index }));
}

export const idOf = (index) => `c${index}x`;

/** `stages` has, for the index of each change that takes part, its stage and what the pack printed for it. */
export function program(stages) {
  const shared = sharedPieces();
  for (const { index, ...change } of allChanges())
    if (index in stages)
      change.program(new World(idOf(index), index, stages[index].stage, shared, stages[index].printed));
}
