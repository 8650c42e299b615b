import { k8s } from "../../support/building-blocks";
import type { Change } from "../../support/changes/change";
import { directKubeconfig } from "../../support/changes/world";
import { says } from "../../support/says";

export const changes: Record<string, Change> = {
  "a release gets another Pulumi name": {
    program: (w) => w.release("", "chart", w.at("db", "store"), { aliases: w.printedAliases() }, "db"),
    reports: says("exists"),
    fix: "one step",
  },
  "an object moves to another provider for its cluster": {
    program(w) {
      const providers = [{}, { clusterIdentifier: w.id }].map(
        (more, at) =>
          new k8s.Provider(w.name(`k8s-${at}`), {
            kubeconfig: directKubeconfig(),
            clusterIdentifier: "first",
            ...more,
          }),
      );
      w.object("core.v1.ConfigMap", "settings", {}, { provider: w.at(...providers) });
    },
    reports: says("moved", "ConfigMap"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "and another name in Helm too": { program: (w) => w.release("", "chart", w.at("db", "store")) },
};
