// What goes with its owner: the apps of Argo CD and Flux, and the claims of an operator.
import { listed, named } from "../../explain/wording";
import type { ClusterId } from "../../inventory/cluster-id";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { at, textAt, textsOf, valuesAlong } from "../../model/value";
import { ArgoApplication, FluxKustomization } from "../../providers/kubernetes/gitops";
import { identityOf, isCustomResource } from "../../providers/kubernetes/object";
import { PersistentVolumeClaim } from "../../providers/kubernetes/storage";
import { defineCheck, fail, GONE, pass } from "../check";
import { hasRetainedVolume } from "./volumes";

function prunes(owner: Resource): boolean {
  if (!FluxKustomization.is(owner))
    return textsOf(valuesAlong(owner.inputs, "metadata.finalizers")).some((finalizer) =>
      finalizer.startsWith("resources-finalizer.argocd.argoproj.io"),
    );
  const { spec } = owner.inputs;
  const policy = textAt(spec, "deletionPolicy") ?? "MirrorPrune";
  return (
    at(spec, "suspend") !== true &&
    (policy === "MirrorPrune" ? at(spec, "prune") === true : policy !== "Orphan")
  );
}

const claimsByDeployer = perSnapshot((snapshot, clusterId: ClusterId | undefined) =>
  groupBy(snapshot.at(clusterId, PersistentVolumeClaim), ({ observed }) => observed?.deployedBy),
);

/** Two with the same of these deploy the same objects. */
const contentOf = ({ inputs }: Resource): string =>
  JSON.stringify(
    [
      "source.repoURL",
      "source.path",
      "source.chart",
      "sources.repoURL",
      "sources.path",
      "sources.chart",
      "destination",
      "sourceRef",
      "path",
      "targetNamespace",
    ].map((path) => valuesAlong(inputs, `spec.${path}`)),
  );

const newContents = perSnapshot(
  (snapshot, clusterId: ClusterId | undefined) =>
    new Set(
      snapshot
        .at(clusterId, ArgoApplication, FluxKustomization)
        .filter((each) => !snapshot.isOfToday(each))
        .map(contentOf),
    ),
);

function claimsOf(snapshot: Snapshot, owner: Resource): Resource[] {
  const name = owner.side === "deployed" ? identityOf(owner.id).name : "";
  const deployer = `${ArgoApplication.is(owner) ? "Argo CD application" : "Flux kustomization"} "${name}"`;
  return (claimsByDeployer(snapshot.today, snapshot.clusterIdOf(owner)).get(deployer) ?? []).filter(
    (claim) => !hasRetainedVolume(snapshot, claim),
  );
}

/** A plain removal may be meant, so it only warns. No cluster proves it harmless: the apps may be on another. */
export const appsStay = defineCheck<Resource>({
  subjects: (today) => today.all(ArgoApplication, FluxKustomization).filter(prunes),
  evaluate(owner, snapshot) {
    if (!snapshot.hasDeleted(owner)) return { apps: pass(owner) };
    const claims = claimsOf(snapshot, owner);
    const isRenamed = newContents(snapshot, snapshot.clusterIdOf(owner)).has(contentOf(owner));
    const keep = ArgoApplication.is(owner) ? "without its resources-finalizer" : "with prune: false";
    return {
      apps: fail({
        id: "pruned",
        by: [owner],
        affected: claims,
        ...GONE,
        onlyWarns: claims.length === 0 && !isRenamed,
        consequence: (_, edit) =>
          [
            `${edit} deletes everything that it has deployed.`,
            claims.length > 0 ? `That includes ${listed(claims.map(named))}, with any data.` : [],
            isRenamed ? "Its successor then has to create it all again." : [],
          ]
            .flat()
            .join(" "),
        amendFix: () => `put it back. To leave its apps running, first deploy it ${keep}.`,
      }),
    };
  },
});

export const operatorsKeepClaims = defineCheck<PersistentVolumeClaim>({
  subjects: (today) => today.all(PersistentVolumeClaim).filter(({ observed }) => observed?.owner),
  evaluate(claim, snapshot) {
    const owner = snapshot.deletedOwnerOf(claim);
    if (!owner || !isCustomResource(owner) || hasRetainedVolume(snapshot, claim)) return { claim: pass() };
    return {
      claim: fail({
        id: "owned",
        by: [owner],
        ...GONE,
        consequence: (who, edit) => `${edit} deletes ${who}, and with it the volume and its data.`,
      }),
    };
  },
});
