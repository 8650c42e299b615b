import test from "ava";
import { indexOfReaders, recording } from "../../policies/inventory/reads";
import { perSnapshot, snapshotsOf } from "../../policies/inventory/snapshot";
import { recordEnd, recordResource } from "../../policies/plan/record";
import { Secret } from "../../policies/providers/kubernetes/config";
import { KubernetesObject } from "../../policies/providers/kubernetes/object";
import { SECRET } from "../../policies/providers/kubernetes/object-kinds";
import { Deployment } from "../../policies/providers/kubernetes/workloads";
import { planOf, shown } from "../support/replay";
import { BASE, declared, LOGIN, manifest, READS_LOGIN, release } from "./fixtures";

const PODS = declared(READS_LOGIN);
const SHOP = declared(manifest("v1", "Namespace", "shop", { metadata: { namespace: undefined } }));

async function snapshotsFor(deployed, program) {
  const plan = await planOf({ deployed: [...BASE, ...deployed] });
  const declared = [...BASE, ...program];
  for (const each of declared)
    recordResource(plan, { ...shown(each, each.inputs), markedProps: () => each.inputs });
  recordEnd(
    plan,
    declared.map(({ urn, outputs }) => ({ urn, props: outputs, dependencies: [] })),
  );
  const { before, after } = snapshotsOf(plan);
  const [pods] = before.all(Deployment);
  return { before, after, key: before.ref(pods, SECRET) };
}

test("a reference finds its object by name, and an object its users", async (t) => {
  const { before, key } = await snapshotsFor([LOGIN, PODS], [LOGIN, PODS]);
  t.is(before.get(key).urn, LOGIN.urn);
  t.like(before.users(key, Deployment), [{ urn: PODS.urn }]);
});

test("a deleted object is lacking, and one that no stack declares is not", async (t) => {
  const deleted = await snapshotsFor([LOGIN, PODS], [PODS]);
  t.is(deleted.after.lacks(deleted.key).urn, LOGIN.urn);
  const unmanaged = await snapshotsFor([PODS], [PODS]);
  t.is(unmanaged.after.lacks(unmanaged.key), undefined);
});

test("a retained object stays", async (t) => {
  const { after, key } = await snapshotsFor([{ ...LOGIN, retainOnDelete: true }, PODS], [PODS]);
  t.is(after.get(key).urn, LOGIN.urn);
});

test("a deleted namespace takes along what the program still declares in it", async (t) => {
  const { before, after } = await snapshotsFor([SHOP, LOGIN, PODS], [LOGIN, PODS]);
  t.is(before.all(Secret).length, 1);
  t.deepEqual(after.all(Secret), []);
});

test("a shared answer is computed once, and each of its readers is found by what it read", async (t) => {
  const { before, key } = await snapshotsFor([LOGIN, PODS], [LOGIN, PODS]);
  let calls = 0;
  const lookUp = perSnapshot((snapshot, wanted: string) => (calls++, snapshot.get(wanted)));
  const readsOf = (compute) => recording(compute)[1];
  const readersOf = indexOfReaders(
    new Map([
      [readsOf(() => lookUp(before, key as string)), "first"],
      [readsOf(() => lookUp(before, key as string)), "second"],
      [readsOf(() => before.users(key, Deployment)), "third"],
    ]),
  );
  t.is(calls, 1);
  t.deepEqual(readersOf([LOGIN.urn]), ["first", "second"]);
});

test("a CRD takes along the objects of its kind, and a release those that it lists", async (t) => {
  const spec = { group: "example.com", names: { kind: "Index" } };
  const crd = declared(
    manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "indices.example.com", {
      metadata: { namespace: undefined },
      spec,
    }),
  );
  const index = declared(manifest("example.com/v1", "Index", "orders"));
  const chart = release("shop", [manifest("v1", "Secret", "login")]);
  const namesAfter = async (...deployed) =>
    (await snapshotsFor([...deployed, index, LOGIN, PODS], [index, LOGIN, PODS])).after
      .all(KubernetesObject)
      .map(({ name }) => name);
  t.deepEqual(await namesAfter(crd), ["stays", "login", "web"]);
  t.deepEqual(await namesAfter(chart), ["stays", "orders", "web"]);
});
