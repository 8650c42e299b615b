import test from "ava";
import { asMarkdown } from "../../cli/render/markdown";
import { asText } from "../../cli/render/text";
import { BASE, declared, deployment, nodeGroup, release } from "../evaluation/fixtures";
import { replay, resource } from "../support/replay";

const pods = (name, container = {}, more = {}, pod = {}) => {
  const object = deployment(name, pod, container);
  return { ...object, spec: { ...object.spec, replicas: 2, ...more } };
};
const RECREATE = { strategy: { type: "Recreate" } };

const stack = (version) => [
  ...BASE,
  declared(pods("web", { image: `web:${version}` })),
  declared(pods("worker", { image: `worker:${version}` }, RECREATE)),
  declared(pods("hardened", {}, {}, { securityContext: { runAsUser: version } })),
  declared(pods("scaled", {}, { replicas: version })),
  declared(pods("idle", { image: `idle:${version}` }, { replicas: 0 })),
  release("shop", [pods("cart", { image: `cart:${version}` }), pods("search")]),
  nodeGroup("general", { releaseVersion: `1.31.${version}`, scalingConfig: { desiredSize: 6 } }),
  nodeGroup("steady"),
  resource("aws:eks/addon:Addon", "dns", {
    clusterName: "prod",
    addonName: "coredns",
    addonVersion: `v${version}`,
  }),
];

const reportWith = (impact): any => ({
  command: "preview",
  result: "passed",
  stacks: [
    {
      name: "dev",
      plan: { created: 0, changed: 1, replaced: [], deleted: [] },
      impact,
      outcomes: [],
      notices: [],
      unusedWaivers: [],
    },
  ],
});

test.serial("it says what restarts, rolls and changes, the gaps first, and is no finding", async (t) => {
  const { impact, text } = await replay({ deployed: stack(1), program: stack(2) });
  t.is(text, "");
  const lines = [
    "Impact:",
    '  Deployment "worker" restarts, and for a while has no ready pod',
    '  node group "general" replaces 6 nodes',
    '  add-on "dns" changes',
    '  Deployment "web" restarts',
    '  Deployment "hardened" restarts',
    '  Deployment "cart" restarts',
  ];
  t.deepEqual(asText(reportWith(impact)).split("\n\n")[1].split("\n"), lines);
  t.true(
    asMarkdown(reportWith(impact)).includes(
      `\`\`\`text\n${lines.map((line) => line.trim()).join("\n")}\n\`\`\``,
    ),
  );
});

test.serial("an update that disturbs nothing has no such section", async (t) => {
  const { impact } = await replay({ deployed: stack(1), program: stack(1) });
  t.deepEqual(impact, { restarts: [], rolls: [], controllers: [] });
  t.notRegex(asText(reportWith(impact)), /Impact/);
});
