import { catalogue } from "../../policies/catalogue";
import { examplesOf } from "./pages";
import { limiter } from "./process";
import { assertFindings, assertPasses } from "./verdict";
import { TestStack } from "./stack";
import { quickTier, standInTier, withVault } from "./tiers";

// The runner takes a second to start, so only the core goes through the real one.
const tiers = { core: withVault(standInTier()), rest: withVault(quickTier()) };
const inTurn = limiter(2);
const programOf = (...args) => ({
  file: require.resolve("./pages"),
  path: ["runExample"],
  args: args.filter(Boolean),
});

async function runPage(t, name, tier) {
  const stack = await TestStack.for(t, tier);
  const { deployed, reported, passing, config: given, other } = examplesOf(name);
  const on = { [name]: { ...(given && JSON.parse(given.code)[name]), enforcementLevel: "mandatory" } };
  if (deployed) await stack.deploy(programOf(deployed.code));
  if (other) await stack.deployBeside("shop", programOf(other.code));
  const server = (await stack.resources()).find(({ type }) => type === "aws:eks/cluster:Cluster")?.outputs
    .endpoint;
  // A shell example sets a variable for a preview of the deployed program.
  const preview = ({ language, code }, config) =>
    language === "sh"
      ? stack.preview(programOf(deployed.code), {
          config,
          env: Object.fromEntries([code.split(" ")[0].split("=")]),
        })
      : stack.preview(programOf(code, server), { config, readsCluster: name === "live-cluster-readable" });

  // A policy with a source reports what the checks of the others find there.
  const alone = catalogue.find((rule) => rule.name === name).source ? on : { all: "disabled", ...on };
  t.true(assertFindings(t, await preview(reported, alone), { [name]: /Cause/ }));
  assertPasses(t, await preview(passing, on));
}

export function testPages(test, part: keyof typeof tiers) {
  // The page of update-is-previewed needs a program on disk: see own-preview.test.ts.
  const rules = catalogue.filter(({ previewsFirst }) => !previewsFirst);
  for (const { name } of rules.filter(({ tags }) => tags.includes("core") === (part === "core")))
    test(`${name}: its page's examples hold, with no policy enabled that it does not need`, (t) =>
      inTurn(() => runPage(t, name, tiers[part])));
}
