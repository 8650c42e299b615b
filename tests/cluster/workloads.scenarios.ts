import { k8s, provider } from "../support/building-blocks";
import { UPSERTS } from "../support/kubernetes-release";
import type { Scenario } from "../support/scenario";
import { says } from "../support/says";

const RULE = "workloads-keep-dependencies";

function pods(fields, opts) {
  const labels = { app: "web" };
  const template = {
    metadata: { labels },
    spec: { containers: [{ name: "web", image: "web:1" }], ...fields },
  };
  const metadata = { name: "web", annotations: { "pulumi.com/skipAwait": "true" } };
  new k8s.apps.v1.Deployment(
    "web",
    { metadata, spec: { selector: { matchLabels: labels }, template } },
    opts,
  );
}

function app(hasAccount, fields, settings) {
  const opts = { provider: provider(settings) };
  if (hasAccount) new k8s.core.v1.ServiceAccount("web", { metadata: { name: "web" } }, opts);
  pods(fields, opts);
}

function withLogin(password, labels?) {
  const opts = { provider: provider() };
  const annotations = { "pulumi.com/skipAwait": "true" };
  const spec = { selector: { app: "web" }, ports: [{ port: 80 }] };
  new k8s.core.v1.Service("web", { metadata: { name: "web", annotations }, spec }, opts);
  const { metadata } = new k8s.core.v1.Secret(
    "login",
    { metadata: { name: "login", labels }, stringData: { password } },
    opts,
  );
  pods({ volumes: [{ name: "login", secret: { secretName: metadata.name } }] }, opts);
}
const oldLogin = {
  before: () => withLogin("old"),
  options: { config: { "traffic-not-interrupted": "mandatory" } },
};

/** The first is the pack's prediction. The second reads what the API server made of the same edit. */
function dropping(what, history, isKept, settings = {}): Record<string, Scenario> {
  const deployed = (steps) => steps.map((fields) => () => app(true, fields, settings));
  const rest = {
    after: () => app(false, {}, settings),
    options: { config: { [RULE]: "mandatory" } },
    ...(isKept && {
      findings: { [RULE]: says("object", "ServiceAccount", "serviceAccountName", '"default"') },
      fix: () => app(false, { serviceAccountName: "default" }, settings),
    }),
  };
  return {
    [`an account goes as pods drop ${what}`]: { before: deployed(history), ...rest },
    [`an account goes after pods dropped ${what}`]: { before: deployed([...history, {}]), ...rest },
  };
}

const named = { serviceAccountName: "web" };
export const scenarios: Record<string, Scenario> = {
  "a named Secret, whose data is sealed in state, takes its Deployment with it": {
    ...oldLogin,
    after: () => withLogin("new"),
    findings: { "traffic-not-interrupted": says("replaced") },
    fix: "undo",
  },
  "it only gains a label": { ...oldLogin, after: () => withLogin("old", { team: "shop" }) },
  ...dropping("its name in their first update", [named], UPSERTS),
  ...dropping("its name in a later update", [named, { ...named, hostname: "web" }], true),
  ...dropping("its name under client-side apply", [named], true, { enableServerSideApply: false }),
  ...dropping("both names of the field", [{ ...named, serviceAccount: "web" }], false),
};
