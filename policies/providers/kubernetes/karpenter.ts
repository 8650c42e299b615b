// These are custom resources, so no SDK has their types.
import { block, free, leftSealed, text } from "../../model/field";
import { valuesAlong } from "../../model/value";
import { GROUP, PROFILE, ROLE, SUBNET, TAG } from "../aws/object-kinds";
import { kubernetesType } from "./object";
import { NODE_CLASS, NODES } from "./object-kinds";

type ClassSpec = Record<
  "role" | "instanceProfile" | "metadataOptions" | "subnetSelectorTerms" | "securityGroupSelectorTerms",
  string
>;

/** Karpenter's, or Auto Mode's. */
export const NodeClass = kubernetesType<{ spec: ClassSpec }>()("karpenter.k8s.aws:EC2NodeClass", {
  alsoFor: ["eks.amazonaws.com:NodeClass"],
  links: {
    is: NODE_CLASS,
    refers: { "spec.role": ROLE, "spec.instanceProfile": PROFILE },
    selects: [TAG, SUBNET, GROUP],
  },
  inputs: {
    spec: block({
      role: text(),
      instanceProfile: text(),
      metadataOptions: leftSealed(free()),
      subnetSelectorTerms: free(),
      securityGroupSelectorTerms: free(),
    }),
  },
});

export const NodePool = kubernetesType<{ spec: { template: unknown } }>()("karpenter.sh:NodePool", {
  links: {
    refers: { "spec.template.spec.nodeClassRef": NODE_CLASS },
    serves: NODES,
    offers: ({ inputs }) => [
      JSON.stringify(
        ["metadata.labels", "spec.requirements", "spec.taints"].map((path) =>
          valuesAlong(inputs, `spec.template.${path}`),
        ),
      ),
    ],
  },
  inputs: { spec: block({ template: free() }) },
});
