// A loopback stand-in for Pulumi Cloud: the few calls behind publish, validate-config, enable, preview, up, export
// and `pulumi api`. The list of a stack's readers follows the service's published API, and has not met the service.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { listenOnLoopback } from "../process";

export const ORGANISATION = "acme";
export const GROUP = "pilot";
const STACK = `/api/stacks/${ORGANISATION}/infra/dev`;
const PACKS = `/api/orgs/${ORGANISATION}/policypacks`;

const ANY_STACK = `/api/stacks/${ORGANISATION}/[^/]+/[^/]+`;

const nameIn = ({ url }) => url.split(/[/?]/).slice(4, 6).join("/");
function summaryOf(name) {
  const [projectName, stackName] = name.split("/");
  return { orgName: ORGANISATION, projectName, stackName };
}

/** `pulumi api` calls only what the service's own description lists. */
const SPEC = {
  openapi: "3.0.3",
  info: { title: "stand-in", version: "1" },
  components: { schemas: {} },
  paths: {
    "/api/stacks/{orgName}/{projectName}/{stackName}/downstreamreferences": {
      get: {
        operationId: "ListDownstreamStackReferences",
        parameters: ["orgName", "projectName", "stackName"].map((name) => ({
          name,
          in: "path",
          required: true,
          schema: { type: "string" },
        })),
        responses: {
          200: {
            description: "The readers",
            content: { "application/json": { schema: { type: "object" } } },
          },
        },
      },
    },
  },
};

export async function startCloud() {
  const cloud = {
    url: "",
    /** What the tests set: the stack's prior state, and whether a token may export it. */
    resources: [],
    secretsProviders: undefined,
    refusesExport: (() => false) as (request) => boolean,
    /** The organisation's other stacks by `<project>/<stack>`, each with its resources. Null refuses the export. */
    others: {} as Record<string, any[] | null>,
    listsReaders: true,
    /** What the CLI sent. */
    calls: [],
    published: undefined,
    tarball: undefined,
    enabled: undefined,
    exports: [],
    close: () => server.close().closeAllConnections(),
  };
  const required = () => {
    const { name, versionTag, config } = cloud.enabled;
    return { name, version: 1, versionTag, config, packLocation: `${cloud.url}/tarball` };
  };
  const routes = {
    "GET /api/user": () => ({
      githubLogin: "tester",
      organizations: [{ githubLogin: ORGANISATION, name: ORGANISATION }],
    }),
    "GET /api/user/organizations/default": () => ({ gitHubLogin: ORGANISATION }),
    "GET /api/user/stacks": () => ({
      stacks: ["infra/dev", ...Object.keys(cloud.others)].map(summaryOf),
    }),
    "GET /api/openapi/pulumi-spec.json": () => SPEC,
    [`GET ${ANY_STACK}/downstreamreferences`]: (_, request) => {
      const isReference = ({ type, id }) =>
        type === "pulumi:pulumi:StackReference" && id === `${ORGANISATION}/${nameIn(request)}`;
      const readers = Object.keys(cloud.others).filter((name) => cloud.others[name]?.some(isReference));
      const referencedStacks = readers.map(summaryOf).map((each) => ({
        organization: ORGANISATION,
        routingProject: each.projectName,
        name: each.stackName,
        version: 1,
      }));
      return cloud.listsReaders ? { referencedStacks } : 403;
    },
    "GET /api/capabilities": () => ({ capabilities: [] }),
    [`POST ${PACKS}`]: (body) => {
      cloud.published = JSON.parse(body);
      return { version: 1, uploadURI: `${cloud.url}/tarball` };
    },
    "PUT /tarball": (body) => void (cloud.tarball = body),
    "GET /tarball": () => cloud.tarball,
    [`POST ${PACKS}/eks-guard/versions/[^/]+/complete`]: () => undefined,
    [`GET ${PACKS}/eks-guard/versions/[^/]+/schema`]: () => ({
      configSchema: Object.fromEntries(
        cloud.published.policies.map(({ name, configSchema }) => [name, configSchema]),
      ),
    }),
    [`PATCH /api/orgs/${ORGANISATION}/policygroups/${GROUP}`]: (body) =>
      void (cloud.enabled = JSON.parse(body).addPolicyPack),
    [`GET ${PACKS}/eks-guard/versions/[^/]+`]: () => cloud.published,
    [`GET /api/orgs/${ORGANISATION}/policygroups/${GROUP}`]: () => ({
      name: GROUP,
      appliedPolicyPacks: [cloud.enabled],
    }),
    [`GET ${STACK}`]: () => ({ orgName: ORGANISATION, projectName: "infra", stackName: "dev", tags: {} }),
    [`GET ${STACK}/export`]: (_, request) => {
      cloud.exports.push(request.headers.authorization);
      return cloud.refusesExport(request)
        ? 403
        : {
            version: 3,
            deployment: {
              manifest: {},
              resources: cloud.resources,
              secrets_providers: cloud.secretsProviders,
            },
          };
    },
    [`GET ${ANY_STACK}`]: (_, request) =>
      nameIn(request) in cloud.others ? summaryOf(nameIn(request)) : 404,
    [`GET ${ANY_STACK}/export`]: (_, request) => {
      const resources = cloud.others[nameIn(request)];
      return resources
        ? { version: 3, deployment: { manifest: {}, resources, secrets_providers: cloud.secretsProviders } }
        : 403;
    },
    [`POST ${STACK}/(?:preview|update|refresh|destroy)`]: () => ({
      updateID: "1",
      requiredPolicies: cloud.enabled ? [required()] : [],
    }),
    [`POST ${STACK}/\\w+/1`]: () => ({
      version: 1,
      token: "lease",
      tokenExpiration: Math.floor(Date.now() / 1000) + 3600,
    }),
    [`PATCH ${STACK}/update/1/checkpoint`]: (body) =>
      void (cloud.resources = JSON.parse(body).deployment.resources),
    [`POST ${STACK}/\\w+/1/(?:events/batch|complete)`]: () => undefined,
  };
  const server = createServer(async (request, response) => {
    const sent = await buffer(request);
    const call = `${request.method} ${request.url.split("?")[0]}`;
    cloud.calls.push(call);
    const route = Object.entries(routes).find(([pattern]) => new RegExp(`^${pattern}$`).test(call))?.[1];
    const answer = route
      ? route(request.headers["content-encoding"] === "gzip" ? gunzipSync(sent) : sent, request)
      : 404;
    if (typeof answer === "number")
      response.writeHead(answer).end(JSON.stringify({ code: answer, message: `stand-in: ${call}` }));
    else response.end(Buffer.isBuffer(answer) ? answer : JSON.stringify(answer ?? {}));
  });
  cloud.url = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  return cloud;
}
