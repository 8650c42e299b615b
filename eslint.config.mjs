import js from "@eslint/js";
import tseslint from "typescript-eslint";

/** What each folder of the pack may import, besides itself. */
const BELOW_PROVIDERS = ["plan", "run", "model", "formats"];
const BELOW_WORLD = ["locate", "providers", ...BELOW_PROVIDERS];
const BELOW_EXPLAIN = ["rule", "aws", "kubernetes", "world", ...BELOW_WORLD];
const LAYERS = {
  formats: [],
  model: ["formats"],
  run: ["model", "formats"],
  plan: ["run", "model", "formats"],
  providers: BELOW_PROVIDERS,
  locate: ["providers", ...BELOW_PROVIDERS],
  world: BELOW_WORLD,
  kubernetes: ["world", ...BELOW_WORLD],
  aws: ["world", ...BELOW_WORLD],
  charts: BELOW_EXPLAIN,
  estate: BELOW_EXPLAIN,
  explain: BELOW_EXPLAIN,
  needs: ["explain", ...BELOW_EXPLAIN],
  rules: ["needs", "charts", "estate", "explain", ...BELOW_EXPLAIN],
  own: ["explain", ...BELOW_EXPLAIN],
  findings: ["rule", ...BELOW_PROVIDERS],
  crossguard: ["rule", "findings", ...BELOW_PROVIDERS],
};
const PARTS = [...Object.keys(LAYERS), "rule", "catalogue", "index", "library", "testing"];

function importsOf(layer, allowed, depth = 1) {
  const forbidden = PARTS.filter((part) => part !== layer && !allowed.includes(part));
  const packages =
    layer === "crossguard" ? "^@pulumi/(?!policy$|pulumi$|pulumi/proto/)|^aws-7" : "^@pulumi/|^aws-7";
  const patterns = [
    {
      regex: `^(\\.\\./){${depth}}(${forbidden.join("|")})(/|$)`,
      message: "Imports run one way: see docs/design.md.",
    },
    {
      regex: packages,
      allowTypeImports: layer === "providers" || layer === "own",
      message: "Only crossguard/ loads the policy SDK, and nothing loads a provider SDK.",
    },
  ];
  return {
    files: [`policies/${layer}${"/*".repeat(depth)}`],
    rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] },
  };
}

const NO_TIMING = {
  selector: [
    "MemberExpression[property.name=/^(complete|lacksPreview)$/]",
    "ObjectPattern > Property[key.name=/^(complete|lacksPreview|run)$/]",
    "MemberExpression[object.property.name='run'][property.name='mode']",
  ].join(),
  message: "The runner owns timing: say what the check waits for.",
};

export default tseslint.config(
  { ignores: ["dist"] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    files: ["policies/**", "cli/**", "action/**", "scripts/**"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/explicit-function-return-type": "error" },
  },
  ...Object.entries(LAYERS).map(([layer, allowed]) =>
    [1, 2].map((depth) => importsOf(layer, allowed, depth)),
  ),
  {
    files: [
      `policies/{${["locate", "world", "kubernetes", "aws", "charts", "estate", "explain", "needs"].join()}}/**`,
    ],
    rules: { "no-restricted-syntax": ["error", NO_TIMING] },
  },
  {
    files: ["policies/rules/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        NO_TIMING,
        { ...NO_TIMING, selector: "MemberExpression[object.property.name='run'][property.name='flags']" },
        { selector: "CallExpression[callee.name='valueAt']", message: "Read declared fields, with at()." },
      ],
    },
  },
  { files: ["tests/**"], rules: { "@typescript-eslint/no-explicit-any": "off" } },
  {
    files: ["**/*.cjs", "*.mjs"],
    languageOptions: {
      globals: Object.fromEntries(
        ["process", "require", "module", "console", "setTimeout", "AbortSignal"].map((name) => [
          name,
          "readonly",
        ]),
      ),
    },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
);
