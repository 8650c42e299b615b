import test from "ava";
import { byArgo, declared, manifest, onBase } from "../../evaluation/fixtures";
import { testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const application = (name, finalizers = ["resources-finalizer.argocd.argoproj.io"], path = "payments") =>
  declared(
    manifest("argoproj.io/v1alpha1", "Application", name, {
      metadata: { finalizers },
      spec: { source: { path } },
    }),
  );
const kustomization = (spec) =>
  declared(manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "apps", { spec }));
const claim = (metadata = {}) =>
  manifest("v1", "PersistentVolumeClaim", "ledger", { metadata, spec: { volumeName: "pv-1" } });
const DATABASE = declared(manifest("postgresql.cnpg.io/v1", "Cluster", "db"));
const ownedBy = (name) => ({
  cluster: {
    objects: [claim({ ownerReferences: [{ apiVersion: "postgresql.cnpg.io/v1", kind: "Cluster", name }] })],
  },
});
const PRUNED = says("pruned");

testCases(
  test,
  "k8s-data-not-lost",
  onBase([
    ["an Application with its finalizer goes", [], [application("payments")], [], warns(PRUNED)],
    [
      "it has deployed a claim",
      [],
      [application("payments")],
      [],
      says("pruned", '"ledger"'),
      { cluster: { objects: [byArgo(claim())] } },
    ],
    ["it is renamed", [], [application("payments")], [application("billing")], PRUNED],
    [
      "an unrelated one arrives",
      [],
      [application("payments")],
      [application("search", [], "search")],
      warns(PRUNED),
    ],
    ["it has no finalizer", [], [application("payments", [])], [], false],
    ["a Kustomization that prunes goes", [], [kustomization({ prune: true })], [], warns(PRUNED)],
    ["it does not prune", [], [kustomization({ prune: false })], [], false],
    ["it leaves its objects", [], [kustomization({ prune: true, deletionPolicy: "Orphan" })], [], false],
    ["an operator's database goes", [], [DATABASE], [], says("owned", '"ledger"'), ownedBy("db")],
    ["the claim is another database's", [], [DATABASE], [], false, ownedBy("other")],
  ]),
);
