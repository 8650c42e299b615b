import { named } from "../../explain/wording";
import type { Reference } from "../../inventory/identity";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { at, itemsOf } from "../../model/value";
import { ApiService, Crd, Release, Webhooks } from "../../providers/kubernetes/cluster-wide";
import { SERVICE } from "../../providers/kubernetes/object-kinds";
import { defineCheck, fail, GONE, ofEach, pass } from "../check";
import { TELL_OF_OBJECTS } from "./backends.check";

/** The Services that the API server cannot do without. A webhook that is told to be ignored fails open. */
export function closedBackendsOf(snapshot: Snapshot, caller: Resource): Reference[] {
  if (!Webhooks.is(caller)) return snapshot.refs(caller, SERVICE);
  return itemsOf(caller.inputs.webhooks)
    .filter((webhook) => at(webhook, "failurePolicy") !== "Ignore")
    .flatMap((webhook) => snapshot.inventory.keysIn(SERVICE, at(webhook, "clientConfig", "service"), caller));
}

export const apiServerKeepsBackends = defineCheck(
  ofEach([Webhooks, ApiService, Crd], (caller, snapshot) => {
    const [lost] = closedBackendsOf(snapshot, caller).flatMap((key) => snapshot.lacks(key) ?? []);
    if (!lost) return { backend: pass() };
    const effect = Webhooks.is(caller)
      ? "It fails closed, so the API server will refuse every request that it matches."
      : "Its API will fail, and namespaces will hang when they are deleted.";
    return {
      backend: fail({
        id: "webhook",
        by: [lost],
        ...GONE,
        foldsUnder: [...TELL_OF_OBJECTS, "core-addon-not-removed"],
        consequence: (who) =>
          `This update deletes ${Release.is(lost) ? `a Service of ${named(lost)}` : named(lost)}, which ${who} calls. ${effect}`,
        amendFix: () => "put it back. To remove it, first delete what calls it.",
      }),
    };
  }),
);
