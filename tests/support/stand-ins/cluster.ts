// Stand-in for an API server, in this process. It serves the objects that it is given, in pages of two.
import { ClusterUnread } from "../../../policies/run/cluster-login";
import { API_RESOURCES } from "../../../policies/sources/live/kinds";

const CLUSTER_WIDE =
  /Class$|^(?:ClusterRole.*|Node|NodePool|PersistentVolume|APIService|.*WebhookConfiguration)$/;
const PAGE = 2;

const groupOf = ({ apiVersion }) => (apiVersion.includes("/") ? apiVersion.split("/")[0] : "");

export interface StandInCluster {
  objects?: any[];
  /** The plurals that its identity may not list. */
  refuses?: string[];
  /** Answers a request in the stand-in's place, or gives undefined. */
  intercept?: (request) => any;
  /** It is given each request. */
  requests?: any[];
}

/** With no cluster, nothing answers. */
export const standInConnect = (cluster?: StandInCluster | null) => async () => {
  if (!cluster)
    throw new ClusterUnread({
      cause: "it could not be reached.",
      fix: "check that this machine reaches it.",
    });
  const { objects = [], refuses = [], intercept, requests = [] } = cluster;
  const known = [...API_RESOURCES.values()].flat();
  const others = objects
    .filter((object) => !known.some(({ kind }) => kind === object.kind))
    .map((object) => ({
      group: groupOf(object),
      kind: object.kind,
      plural: `${object.kind.toLowerCase()}s`,
    }));
  const resources = [...known, ...others];

  const answer = ({ path, dryRun }) => {
    const { pathname, searchParams } = new URL(path, "https://127.0.0.1");
    const groups = [...new Set(resources.map(({ group }) => group))].filter(Boolean);
    if (pathname === "/apis")
      return { groups: groups.map((name) => ({ name, versions: [{ version: "v1" }] })) };
    const [, group = "", namespace, plural, name] =
      /^\/(?:api|apis\/([^/]+))\/v1(?:\/namespaces\/([^/]+))?(?:\/([^/]+))?(?:\/([^/]+))?$/.exec(pathname);
    const inGroup = resources.filter((each) => each.group === group);
    if (!plural)
      return {
        resources: inGroup.map(({ plural, kind }) => ({
          name: plural,
          kind,
          namespaced: !CLUSTER_WIDE.test(kind),
          verbs: ["list"],
        })),
      };
    if (dryRun || refuses.includes(plural)) return 403;
    const { kind } = inGroup.find((each) => each.plural === plural);
    const items = objects.filter(
      (each) => each.kind === kind && (!namespace || each.metadata.namespace === namespace),
    );
    if (name)
      return (
        items.find(({ metadata }) => metadata.name === name) ?? {
          kind: "Status",
          code: 404,
          details: { name },
        }
      );
    const start = Number(searchParams.get("continue"));
    const page = items.slice(start, start + PAGE);
    const metadata = { continue: start + PAGE < items.length ? `${start + PAGE}` : undefined };
    return searchParams.has("includeObject")
      ? { metadata, rows: page.map((each) => ({ cells: [each.metadata.name] })) }
      : { metadata, items: page };
  };

  return async (request) => {
    requests.push(request);
    const given = intercept?.(request);
    if (given) return given;
    const body: any = answer(request);
    return typeof body === "number"
      ? { status: body }
      : { status: body.code ?? 200, body: JSON.parse(JSON.stringify(body)) };
  };
};
