import { sharedPieces, World } from "../support/changes/world";

export function withNodeGroup(inputs) {
  const w = new World("c0x", 0, 0, sharedPieces());
  w.cluster();
  w.nodeGroup(inputs);
}
