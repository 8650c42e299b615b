// The property that no secret hides a finding, checked on a preview that `record-pack.cjs` wrote down.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { providers } from "../../policies/providers";
import { parseDeployment } from "../../policies/run/deployment";
import { Helm } from "../../policies/run/helm";
import { replay, secret } from "./replay";

const DEEPEST = 2;

// The hundreds of replays of one preview ask helm for the same few renderings.
const renderings = new Map();
const { template } = Helm.prototype;
Helm.prototype.template = function (...order) {
  const key = JSON.stringify([this.env.TEST_REPLAYS_OF ?? randomUUID(), order]);
  if (!renderings.has(key)) renderings.set(key, template.apply(this, order));
  return renderings.get(key);
};

export function readRecording(file) {
  const lines = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const atEnd = lines.find(({ stack }) => stack)?.stack;
  const program = lines.flatMap(({ resource }) => (resource ? { ...resource, inputs: resource.props } : []));
  return { program, atEnd: atEnd?.map((each) => ({ ...each, outputs: each.props })) ?? false };
}

function* pathsIn(value, path) {
  if (path.length > 1) yield path;
  if (path.length > DEEPEST || typeof value !== "object" || !value || secret.is(value)) return;
  for (const [key, child] of Object.entries(value)) yield* pathsIn(child, [...path, key]);
}

function changedAt(value, [key, ...rest], change) {
  const child = rest.length > 0 ? changedAt(value[key], rest, change) : change(value[key]);
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: child });
}

/** Each way to make one value of one resource secret. */
function* variants(resources, sides, wrap) {
  for (const [index, resource] of resources.entries())
    for (const path of sides.flatMap((side) => [...pathsIn(resource[side], [side])])) {
      const changed = changedAt(resource, path, wrap);
      yield {
        resource,
        changed,
        all: resources.with(index, changed),
        title: `${resource.urn} ${path.join(".")}`,
      };
    }
}

const asRead = (resource) =>
  parseDeployment(JSON.stringify({ version: 3, deployment: { resources: [resource] } }), providers);

export async function assertNoSecretHides(t, run, expected) {
  const env = { ...run.env, TEST_REPLAYS_OF: randomUUID() };
  const spoken = async (changes) => {
    // This process also answers the providers of other tests, which give up after ten seconds.
    await setImmediate();
    const { findings, warned } = await replay({ ...run, env, ...changes });
    return [...new Set([...findings.map(({ policy }) => policy), ...warned])].sort();
  };
  t.deepEqual(await spoken({}), expected, "the replay agrees with the CLI");
  // No other policy can make up for one of these.
  const only = [...expected, "deployed-state-readable"];
  const hidden = [];
  const check = async (
    title,
    changes,
    isEnough = (policies) => expected.every((each) => policies.includes(each)),
  ) => {
    if (!isEnough(await spoken({ ...changes, only }))) hidden.push(title);
  };
  for (const { changed, all, title } of variants(run.deployed, ["inputs", "outputs"], secret.inState)) {
    // What the pack does not keep cannot matter.
    if (!asRead(changed)[0].holdsSecret) continue;
    await check(`deployed ${title}`, { deployed: all });
    await check(
      `deployed, and cannot be decrypted: ${title}`,
      { deployed: all, canDecrypt: false },
      (policies) =>
        policies.includes("deployed-state-readable") || expected.every((each) => policies.includes(each)),
    );
  }
  for (const { resource, all, title } of variants(run.program, ["inputs"], secret.onWire))
    if (Object.keys(providers.ofDeployed(resource.type, "").inputs).length > 0)
      await check(`desired ${title}`, { program: all });
  t.deepEqual(hidden, []);
}
