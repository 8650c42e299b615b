// The same cells as a team would split them: four stacks, with a part of the apps in Helm releases.
import type { Cell, Part } from "./cells";

/** In the order in which they are deployed. */
export const STACKS = ["network", "identity", "cluster", "apps"];

export function stackOf({ type }: Part) {
  if (type.startsWith("kubernetes:")) return "apps";
  if (/^aws:(?:iam|kms)/.test(type)) return "identity";
  return /^aws:ec2\.(?!LaunchTemplate)/.test(type) ? "network" : "cluster";
}

export const partsIn = (cell: Cell, stack): Cell =>
  Object.fromEntries(Object.entries(cell).filter(([, part]) => !stack || stackOf(part) === stack));

export const isApp = ({ type }: Part) => /^kubernetes:.*\.(?:Deployment|Ingress)$/.test(type);

export const appsIn = (cell: Cell, isWanted = true): Cell =>
  Object.fromEntries(Object.entries(cell).filter(([, part]) => isApp(part) === isWanted));

export const isInRelease = (cell, index) => ["traffic", "storage"].includes(cell) && index % 2 === 1;

const GROUPS = { core: "", apps: "apps/", networking: "networking.k8s.io/" };

/** As the values of `chart/`, which renders them as they are. `first` is the cell before its edit. */
export function asObjects(id, cell: Cell, first: Cell) {
  const nameOf = (part) => (cell[part] ?? first[part]).inputs.metadata.name.replace("${part}", part);
  return Object.entries(cell).map(([part, { type, inputs }]) => {
    const [group, version, kind] = type.split(":")[1].split(".");
    const text = JSON.stringify(inputs)
      .replace(/\$\{(\w+)\.metadata\.name\}/g, (_, other) => nameOf(other))
      .replaceAll("${part}", part)
      .replaceAll("${id}", id);
    return { apiVersion: GROUPS[group] + version, kind, ...JSON.parse(text) };
  });
}
