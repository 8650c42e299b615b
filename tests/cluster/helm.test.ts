// The real helm. `tests/rules/helm-upgrade-safe/changes.ts` has the needs, on the real provider.
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { delimiter, join } from "node:path";
import test from "ava";
import { APP_CHART } from "../support/changes/world";
import { folderWith } from "../support/command";
import { listenOnLoopback, mustRun } from "../support/process";
import { program } from "../support/programs";
import { k8sProvider, on, replay, resource, secret, UNKNOWN } from "../support/replay";
import { TestStack } from "../support/stack";
import { clusterTier } from "../support/tiers";
import { currentCli, helmFolder } from "../support/toolchain";
import { assertFindings, assertPasses, assertWarnings } from "../support/verdict";
import { chartFolder } from "../support/chart-folders";

const RULE = "helm-upgrade-safe";
const config = { [RULE]: { enforcementLevel: "mandatory", run: true } };
const LOSES_CLAIM = /deletes PersistentVolumeClaim "shop-data"/;
const LOGIN = `Basic ${Buffer.from("team:planted-password").toString("base64")}`;
const tier = clusterTier(currentCli, { withAllApis: true });
test.after.always(async () => (await tier).stop());

/** A repository on loopback. Version 2.0.0 of its chart has no claim by default. `elsewhere` serves the archives. */
async function repositoryFor(t, { isPrivate = false, elsewhere = false } = {}) {
  const folder = folderWith(t);
  const helm = async (...args) =>
    mustRun(join(await helmFolder(), "helm"), args, { cwd: folder, env: { HOME: folder } });
  cpSync(APP_CHART, join(folder, "app"), { recursive: true });
  await helm("package", "app");
  const values = join(folder, "app", "values.yaml");
  writeFileSync(values, readFileSync(values, "utf8").replace("persistence: true", "persistence: false"));
  await helm("package", "app", "--version=2.0.0");
  const serve = async (needsLogin, logins = []) => {
    const server = createServer(({ url, headers }, response) => {
      logins.push(headers.authorization);
      if (needsLogin && headers.authorization !== LOGIN) response.writeHead(401).end();
      else response.end(readFileSync(join(folder, url)));
    });
    t.teardown(() => server.close().closeAllConnections());
    return { url: `http://127.0.0.1:${await listenOnLoopback(server)}`, logins };
  };
  const home = await serve(isPrivate);
  const other = await serve(false);
  await helm("repo", "index", ".", ...(elsewhere ? [`--url=${other.url}`] : []));
  return { folder, repo: home.url, other };
}

const NAMES = {
  "Deployment.apps/apps/v1": ["shop-web"],
  "Service/v1": ["shop-web"],
  "ConfigMap/v1": ["shop-settings"],
  "PersistentVolumeClaim/v1": ["shop-data"],
};

/** `calls` has the arguments and the variables of each run of helm. */
async function judge(t, old, next, env = {}, reported = {}) {
  const spy = folderWith(t, {
    helm: `#!/bin/sh\n{ echo "$*"; env; } >>"$(dirname "$0")/calls"\nexec ${await helmFolder()}/helm "$@"`,
  });
  chmodSync(join(spy, "helm"), 0o755);
  const release = (inputs, outputs) => [
    k8sProvider(),
    resource(
      "kubernetes:helm.sh/v3:Release",
      "shop",
      { name: "shop", ...inputs },
      { id: "default/shop", ...on(k8sProvider()), outputs, modified: new Date(Date.now() + 1).toISOString() },
    ),
  ];
  const { text, warnings } = await replay({
    deployed: release(old, { resourceNames: NAMES, ...reported }),
    program: release(next, { resourceNames: UNKNOWN }),
    only: RULE,
    env: { PATH: [spy, process.env.PATH].join(delimiter), ...env },
  });
  return {
    text,
    warning: warnings.join("\n"),
    calls: existsSync(join(spy, "calls")) ? readFileSync(join(spy, "calls"), "utf8") : "",
  };
}
const upgrade = (t, inputs, env?) =>
  judge(t, { ...inputs, version: "1.0.0" }, { ...inputs, version: "2.0.0" }, env);

test("a chart in an archive, at a URL or in a repository", async (t) => {
  const { folder, repo } = await repositoryFor(t);
  for (const place of [folder, repo])
    t.regex(
      (await judge(t, { chart: `${place}/app-1.0.0.tgz` }, { chart: `${place}/app-2.0.0.tgz` })).text,
      LOSES_CLAIM,
    );
  t.regex((await upgrade(t, { chart: "app", repositoryOpts: { repo } })).text, LOSES_CLAIM);
});

test("a password goes to its repository alone, and on no command line", async (t) => {
  const { repo, other } = await repositoryFor(t, { isPrivate: true, elsewhere: true });
  const logins = [
    { repo, username: "team", password: "planted-password" },
    { repo: repo.replace("//", "//team:planted-password@") },
  ];
  for (const repositoryOpts of logins) {
    const { text, calls } = await upgrade(t, { chart: "app", repositoryOpts });
    t.regex(text, LOSES_CLAIM);
    t.notRegex(text + calls, /planted/);
  }
  t.deepEqual([...new Set(other.logins)], [undefined]);
  const wrong = await upgrade(t, {
    chart: "app",
    repositoryOpts: { repo, username: "team", password: "planted-wrong" },
  });
  t.regex(wrong.warning, /could not be fetched with its password/);
});

test("helm gets values on standard input, scratch homes that are removed, and none of the user's settings", async (t) => {
  const users = {
    KUBECONFIG: "/planted",
    HELM_PLUGINS: "/planted",
    HELM_CONFIG_HOME: "/planted",
    AWS_SECRET_ACCESS_KEY: "planted",
  };
  const values = { persistence: false, password: secret.onWire("planted") };
  const { text, calls } = await judge(t, { chart: APP_CHART }, { chart: APP_CHART, values }, users);
  t.regex(text, LOSES_CLAIM);
  t.notRegex(text + calls, /planted|dependency-update|post-renderer/);
  t.regex(calls, /--values=- .* -- shop /);
  t.false(existsSync(/^HOME=(.+)/m.exec(calls)[1]));
});

test("a name is never taken for a flag, and a postrender is not run", async (t) => {
  const { repo } = await repositoryFor(t);
  const flag = await upgrade(t, { chart: "--help", repositoryOpts: { repo } });
  t.regex(flag.calls, / -- --help\n/);
  t.regex(flag.warning, /`helm pull` failed/);
  t.like(await upgrade(t, { chart: APP_CHART, postrender: "./patch" }), { calls: "", text: "" });
});

const ODD_CHARTS = {
  hangs: ["{{ range until 50000 }}{{ range until 50000 }}{{ end }}{{ end }}", /did not finish in 8 s/],
  "is huge": [
    '{{ range until 40 }}# {{ repeat 1000000 "x" }}\n{{ end }}',
    /renders more than the limit of 32 MiB/,
  ],
  "makes up names": [
    "{kind: Secret, apiVersion: v1, metadata: {name: s{{ randAlpha 9 | lower }} }}",
    /other names each time/,
  ],
  "fails, quoting a value": ["{{ fail .Values.password }}", /^(?!.*planted).*`helm template` failed/],
};

function chartWith(t, template, manifest = "") {
  const { path: chart } = chartFolder(t, { "templates/more.yaml": template });
  writeFileSync(join(chart, "Chart.yaml"), manifest, { flag: "a" });
  return chart;
}

for (const [title, [template, said]] of Object.entries<any>(ODD_CHARTS))
  test.serial(`a chart that ${title} gets "could not tell"`, async (t) => {
    const next = { chart: chartWith(t, template), values: { password: "planted" } };
    const { text, warning } = await judge(
      t,
      { chart: APP_CHART },
      next,
      title === "hangs" && { EKS_GUARD_HELM_TIMEOUT: "8" },
    );
    t.is(text, "");
    t.regex(warning, /Could not tell/);
    t.regex(warning, said);
  });

test("a missing dependency is not fetched", async (t) => {
  const { other } = await repositoryFor(t);
  const chart = chartWith(
    t,
    "",
    `dependencies: [{ name: app, version: 1.0.0, repository: "${other.url}" }]\n`,
  );
  t.regex(
    (await judge(t, { chart: APP_CHART }, { chart, dependencyUpdate: true })).warning,
    /Could not tell/,
  );
  t.deepEqual([other.logins, readdirSync(chart).includes("charts")], [[], false]);
});

test("a value that is random in each rendering is no change", async (t) => {
  const chart = chartWith(t, "");
  const template = join(chart, "templates", "objects.yaml");
  writeFileSync(
    template,
    readFileSync(template, "utf8").replace("{{ .Values.storageClass }}", "c{{ randAlpha 9 | lower }}"),
  );
  t.like(await judge(t, { chart }, { chart, values: { replicas: 3 } }), { text: "", warning: "" });
});

test("the real provider deletes the claim, and fails on the field, that the pack blocks", async (t) => {
  const stack = await TestStack.for(t, tier);
  const { repo } = await repositoryFor(t, { isPrivate: true });
  const release = (version, file = "replicas: 1") => program("release", repo, version, file);
  const claim = async () =>
    (await stack.tier.api.call("GET", "/api/v1/namespaces/default/persistentvolumeclaims/shop-data"))
      ?.metadata;
  const preview = (next) => stack.preview(next, { config });
  await stack.deploy(release("1.0.0"));

  for (const safe of [release("1.0.0"), release("2.0.0", "persistence: true")]) {
    const result = await preview(safe);
    assertPasses(t, result);
    assertWarnings(t, result, {});
  }
  const relabelled = release("1.0.0", "{ tier: back, selects: back }");
  assertFindings(t, await preview(relabelled), { [RULE]: /spec.selector differs/ });
  const stopped = await stack.upWithoutPreview(release("2.0.0"), { config });
  assertFindings(t, stopped, { [RULE]: LOSES_CLAIM });
  t.notRegex(stopped.output, /planted/);
  t.like(await claim(), { name: "shop-data", deletionTimestamp: undefined });

  await stack.deploy(release("2.0.0"));
  const left = await claim();
  t.true(!left || "deletionTimestamp" in left);
  t.regex(
    (await stack.upWithoutPreview(release("2.0.0", "{ tier: back, selects: back }"), { pack: false })).output,
    /field is immutable/,
  );
});

const SILENT = { text: "", warning: "" };
const optional = (text) => `{{- if .Values.more }}\n${text}\n{{- end }}`;
const gains = (t, chart, values = {}) => judge(t, { chart }, { chart, values: { more: true, ...values } });
const picking = (asked, ifSo, ifNot, kind) =>
  optional(
    `apiVersion: {{ if .Capabilities.APIVersions.Has "${asked}" }}${ifSo}{{ else }}${ifNot}{{ end }}\nkind: ${kind}\nmetadata: { name: picked }`,
  );

test("a chart that picks an API by its capabilities gets the one that a cluster serves", async (t) => {
  const api = "apiregistration.k8s.io/v1";
  t.like(await gains(t, chartWith(t, picking(api, api, `${api}beta1`, "APIService"))), SILENT);
  const chart = chartWith(t, picking("policy/v1beta1", "policy/v1beta1", "policy/v1", "PodDisruptionBudget"));
  t.like(await gains(t, chart), SILENT);
  await mustRun(join(await helmFolder(), "helm"), ["package", "."], { cwd: chart, env: { HOME: chart } });
  t.like(await gains(t, join(chart, "app-1.0.0.tgz")), SILENT);
  t.regex(readFileSync(join(chart, "templates", "more.yaml"), "utf8"), /Has "policy\/v1beta1"/);
});

test("a chart that insists on an operator's API is judged", async (t) => {
  const api = "monitoring.coreos.com/v1";
  const chart = chartWith(
    t,
    optional(`{{- if not (.Capabilities.APIVersions.Has "${api}") }}{{ fail "deploy ${api} first" }}{{ end }}
{ apiVersion: ${api}, kind: ServiceMonitor, metadata: { name: web } }`),
  );
  t.like(await gains(t, chart), SILENT);
  t.regex((await gains(t, chart, { persistence: false })).text, LOSES_CLAIM);
});

const job = (name, more = "") => `apiVersion: batch/v1
kind: Job
metadata: { name: "migrate-${name}" }
spec: { ${more} template: { spec: { containers: [{ name: migrate, image: "{{ .Values.image }}" }] } } }`;
const withJob = (t, template, name, revision, values) => {
  const chart = chartWith(t, template);
  const resourceNames = { ...NAMES, "Job.batch/batch/v1": [`migrate-${name}`] };
  return judge(t, { chart }, { chart, values }, {}, { resourceNames, status: { revision } });
};
const NEW_IMAGE = { image: "web:2" };

test("a Job that is named by the revision, or at random, hides nothing else", async (t) => {
  for (const [name, revision] of [
    ["{{ .Release.Revision }}", 1],
    ["{{$.Release.Revision}}", 7],
    ["{{ randNumeric 9 }}", 2],
  ]) {
    t.like(await withJob(t, job(name), revision, revision, NEW_IMAGE), SILENT);
    t.regex((await withJob(t, job(name), revision, revision, { persistence: false })).text, LOSES_CLAIM);
  }
});

test("a Job with a fixed name cannot get a new image, unless its time to live has deleted it", async (t) => {
  t.regex((await withJob(t, job("db"), "db", 1, NEW_IMAGE)).text, /spec.template differs/);
  const expiring = await withJob(t, job("db", "ttlSecondsAfterFinished: 60,"), "db", 1, NEW_IMAGE);
  t.is(expiring.text, "");
  t.regex(expiring.warning, /Could not tell whether the API server accepts/);
});

test("a chart is rendered as an upgrade, unless that needs the cluster", async (t) => {
  const installOnly = chartFolder(t);
  installOnly.edit("templates/objects.yaml", "if .Values.persistence", "if .Release.IsInstall");
  t.regex((await gains(t, installOnly.path)).text, LOSES_CLAIM);
  const looksUp = chartWith(t, '{{ if .Release.IsUpgrade }}{{ fail "give the current password" }}{{ end }}');
  t.regex((await gains(t, looksUp, { persistence: false })).text, LOSES_CLAIM);
});

/** A stand-in for an OCI registry that hands out tokens, as public ECR does. It has the API server's certificate. */
async function registryFor(t) {
  const { folder } = await repositoryFor(t);
  const { certificate: cert, key } = (await tier).api;
  const answerTo = ({ url, headers }, host): [number, unknown, object?] => {
    if (url.startsWith("/token?"))
      return headers.authorization === LOGIN ? [200, { token: "granted" }] : [401, ""];
    if (headers.authorization !== "Bearer granted")
      return [401, "", { "www-authenticate": `Bearer realm="https://${host}/token",service="${host}"` }];
    const [, part, name] = /^\/v2\/team\/app\/(\w+)\/(.*)/.exec(url);
    if (part === "tags") return [200, { tags: ["1.0.0", "2.0.0"] }];
    if (part === "blobs") return [200, readFileSync(join(folder, `app-${name.replace("sha256:", "")}.tgz`))];
    return [
      200,
      {
        layers: [
          { mediaType: "application/vnd.cncf.helm.chart.content.v1.tar+gzip", digest: `sha256:${name}` },
        ],
      },
    ];
  };
  const server = createTlsServer({ cert, key }, (request, response) => {
    const [status, body, headers = {}] = answerTo(request, request.headers.host);
    response.writeHead(status, { ...headers }).end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
  t.teardown(() => server.close().closeAllConnections());
  writeFileSync(join(folder, "ca.crt"), cert);
  return {
    chart: `oci://127.0.0.1:${await listenOnLoopback(server)}/team/app`,
    caFile: join(folder, "ca.crt"),
  };
}

test("a chart in an OCI registry that needs a login", async (t) => {
  const { chart, caFile } = await registryFor(t);
  const repositoryOpts = { caFile, username: "team", password: "planted-password" };
  const old = { chart, repositoryOpts, version: "1.0.0" };
  for (const next of [
    { version: "2.0.0" },
    { version: "^2" },
    { chart: `${chart}:2.0.0`, version: "2.0.0" },
  ]) {
    const { text, calls, warning } = await judge(t, old, { ...old, ...next });
    t.regex(text, LOSES_CLAIM, warning);
    t.notRegex(text + calls, /planted|granted/);
  }
  const wrong = await upgrade(t, { chart, repositoryOpts: { ...repositoryOpts, password: "planted-wrong" } });
  t.regex(wrong.warning, /could not be fetched with its password/);
});
