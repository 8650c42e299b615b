import { join } from "node:path";
import test from "ava";
import { layConfig } from "../../cli/config";
import { asJunit } from "../../cli/render/junit";
import { asMarkdown } from "../../cli/render/markdown";
import { asText } from "../../cli/render/text";
import { exitCodeOf, reportOf } from "../../cli/report";
import { folderWith } from "../support/command";
import {
  awsAuthMap,
  eksCluster,
  eksKubeconfig,
  k8sProvider,
  on,
  replay,
  resource,
  UNKNOWN,
} from "../support/replay";

async function textOf(deployed, program) {
  const config = await layConfig("full");
  const { outcomes } = await replay({ deployed, program, config: config.policies });
  return asText(reportOf("preview", config, [{ name: "infra/dev", entries: outcomes }]));
}

test("the findings of one cause are one item, with a waiver for each that blocks", async (t) => {
  const provider = (kubeconfig) => k8sProvider({ kubeconfig }, "k8s", { dependencies: [eksCluster().urn] });
  const text = await textOf(
    [eksCluster(), provider(eksKubeconfig()), awsAuthMap("[]")],
    [eksCluster({ name: "prod-2" }), provider(UNKNOWN), awsAuthMap("[]")],
  );
  t.regex(text, /^Blocked by 1 finding/);
  t.regex(
    text,
    /\[blocks\] infra\/dev: cluster-not-replaced on Cluster "prod"[^]*Also \[blocks\] aws-auth-not-replaced/,
  );
  t.is(text.match(/Cause: /g).length, 1);
  t.is(text.match(/If it is deliberate/g).length, text.match(/\[blocks\]/g).length);
});

test("a run with a warning is not headed by a bare Passed", async (t) => {
  const namespace = resource("kubernetes:core/v1:Namespace", "shop", {}, on(k8sProvider()));
  t.regex(await textOf([k8sProvider(), namespace], [k8sProvider()]), /^Passed, with 1 warning: /);
  t.is(await textOf([k8sProvider()], [k8sProvider()]), "Passed: infra/dev");
});

test("a run that would block at full is not headed Passed, whatever has lowered it", async (t) => {
  const { outcomes } = await replay({
    deployed: [k8sProvider(), awsAuthMap("[]")],
    program: [k8sProvider()],
  });
  const lowered = join(folderWith(t, { "a.yaml": "aws-auth-not-deleted: advisory" }), "a.yaml");
  for (const config of [await layConfig("observe"), await layConfig("full", lowered)]) {
    const report = reportOf("preview", config, [{ name: "infra/dev", entries: outcomes }]);
    for (const text of [asText(report), asMarkdown(report), asJunit(report)]) {
      t.regex(text, /Not enforced: 1 finding would block at the full stage/);
      t.notRegex(text, /Passed/);
    }
    t.is(exitCodeOf(report), 0);
  }
});
