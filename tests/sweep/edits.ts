import fc from "fast-check";
import { type Cell, CELLS } from "./cells";
import { isApp, stackOf } from "./split";

export interface Edit {
  part: string;
  /** What refers to a part that is removed keeps its value as text, unless it goes too. */
  kind: "remove" | "remove with users" | "rename" | "rename with alias" | "add" | "alter";
  path?: string;
  value?: unknown;
}

/** One cell, with one edit or two. */
export interface Trial {
  cell: string;
  edits: Edit[];
  /** In a split estate: the one that is edited. */
  stack?: string;
  /** Its Deployments and Ingresses are applied outside Pulumi, and no edit touches them. */
  hasAppsOutside?: boolean;
}

const WHOLE = ["remove", "remove with users", "rename", "rename with alias"] as const;

export const editsOf = (cell: Cell): Edit[] =>
  Object.entries(cell).flatMap(([part, { edits = {}, isSpare, isFixed }]): Edit[] => {
    if (isFixed) return [];
    if (isSpare) return [{ part, kind: "add" }];
    const isUsed = JSON.stringify(cell).includes(`\${${part}.`);
    return [
      ...WHOLE.filter((kind) => isUsed || kind !== "remove with users").map((kind) => ({ part, kind })),
      ...Object.entries(edits).flatMap(([path, values]) =>
        values.map((value) => ({ part, kind: "alter" as const, path, value })),
      ),
    ];
  });

/** Each single edit is as likely as any other. One trial in four has a second edit, of another part of the same cell and, if `isSplit`, stack. */
export function generateTrials(seed, count, isSplit = false, hasAppsOutside = false): Trial[] {
  const draws = fc.sample(fc.tuple(fc.nat(), fc.nat(), fc.nat(3)), { seed, numRuns: count, unbiased: true });
  return draws.map(([first, second, pairing], index) => {
    const all = Object.entries(CELLS).flatMap(([cell, make]) =>
      editsOf(make(index))
        .filter(({ part }) => !(hasAppsOutside && isApp(make(index)[part])))
        .map((edit) => ({ cell, edit })),
    );
    const { cell, edit } = all[first % all.length];
    const placeOf = ({ part }) => (isSplit ? stackOf(CELLS[cell](index)[part]) : undefined);
    const others = all.filter(
      (each) => each.cell === cell && each.edit.part !== edit.part && placeOf(each.edit) === placeOf(edit),
    );
    const edits = pairing === 0 && others.length > 0 ? [edit, others[second % others.length].edit] : [edit];
    return { cell, edits, stack: placeOf(edit), hasAppsOutside };
  });
}

export function edited(cell: Cell, edits: Edit[]): Cell {
  const parts: Cell = structuredClone(cell);
  const remove = (name, withUsers) => {
    Reflect.deleteProperty(parts, name);
    const users = Object.keys(parts).filter((each) =>
      JSON.stringify(parts[each].inputs).includes(`\${${name}.`),
    );
    for (const user of withUsers ? users : []) remove(user, true);
  };
  for (const { part: name, kind, path, value } of edits.filter(({ part }) => part in parts)) {
    const part = parts[name];
    if (!part) continue;
    if (kind === "add") part.isSpare = false;
    else if (kind.startsWith("remove")) remove(name, kind === "remove with users");
    else if (kind !== "alter") part.options = { isRenamed: true, hasAlias: kind === "rename with alias" };
    else {
      const keys = path.split(".");
      keys.slice(0, -1).reduce((holder, key) => holder[key], part.inputs)[keys.at(-1)] = value;
    }
  }
  return Object.fromEntries(Object.entries(parts).filter(([, { isSpare }]) => !isSpare));
}

export const describeTrial = ({ cell, edits, stack }: Trial) =>
  `${cell}${stack ? ` in ${stack}` : ""}: ${edits.map(({ part, kind, path, value }) => `${kind} ${part}${path ? `.${path} = ${JSON.stringify(value)?.slice(0, 110)}` : ""}`).join("; ")}`;
