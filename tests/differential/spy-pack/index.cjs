// Writes down all that the engine shows a policy, unknowns included, and judges nothing.
const { writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { PolicyPack } = require("@pulumi/policy");

const raw = (props) =>
  Object.fromEntries(
    Object.entries(Object.getOwnPropertyDescriptors(props)).map(([key, { value }]) => [key, value]),
  );
const shown = ({ urn, props, opts, provider, dependencies }) => ({
  urn,
  opts,
  props: raw(props),
  provider: provider && [provider.urn, raw(provider.props)],
  dependencies: dependencies?.map((dependency) => dependency.urn).sort(),
});

const resources = [];
new PolicyPack("spy", {
  policies: [
    {
      name: "record",
      description: "Records.",
      validateResource: (args) => void resources.push(shown(args)),
      validateStack: (args) =>
        writeFileSync(
          join(process.env.HOME, "shown.json"),
          JSON.stringify({ resources, stack: args.resources.map(shown) }),
        ),
    },
  ],
});
