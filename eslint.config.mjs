import js from "@eslint/js";
import tseslint from "typescript-eslint";

/** What each folder of the pack may import, besides itself. */
const BELOW_PROVIDERS = ["plan", "run", "model", "formats"];
const BELOW_INVENTORY = ["providers", ...BELOW_PROVIDERS];
/** A topic's messages use the shared explanations, and those of a rename or a replacement use its model. */
const TOPICS = ["checks", "steps", "explain", "rule", "inventory", ...BELOW_INVENTORY];
const LAYERS = {
  formats: [],
  model: ["formats"],
  run: ["model", "formats"],
  plan: ["run", "model", "formats"],
  providers: BELOW_PROVIDERS,

  inventory: BELOW_INVENTORY,
  checks: TOPICS.filter((part) => !["plan", "steps"].includes(part)),
  steps: TOPICS,
  explain: TOPICS,
  sources: TOPICS,
  own: TOPICS,
  report: ["rule", ...BELOW_PROVIDERS],
  evaluate: ["report", ...TOPICS],
  rules: ["evaluate", "sources", ...TOPICS],
  destroy: ["evaluate", "report", "sources", ...TOPICS],
  crossguard: ["rule", "evaluate", "report", ...BELOW_PROVIDERS],
};
const PARTS = [...Object.keys(LAYERS), "rule", "catalogue", "index", "library", "testing"];

const DELETIONS = {
  regex: "/plan/targets$",
  importNames: ["leaves", "deletesObject"],
  message: "inventory/removals.ts says whether something is deleted.",
};

function importsOf(layer, allowed, depth = 1) {
  const forbidden = PARTS.filter((part) => part !== layer && !allowed.includes(part));
  const packages =
    layer === "crossguard" ? "^@pulumi/(?!policy$|pulumi$|pulumi/proto/)|^aws-7" : "^@pulumi/|^aws-7";
  const patterns = [
    {
      regex: `^(\\.\\./){${depth}}(${forbidden.join("|")})(/|$)`,
      message: "Imports run one way: see docs/design.md.",
    },
    ...(["plan", "inventory"].includes(layer) ? [] : [DELETIONS]),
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

const PLAIN_LAYOUT = [
  {
    selector: "ObjectExpression > SpreadElement > ObjectExpression.argument",
    message: "Write the properties in place: a spread hides a misspelt key from the compiler.",
  },
  {
    selector:
      "VariableDeclarator[id.type='ArrayPattern'][init.type='ArrayExpression']:not(:has(.init > SpreadElement))",
    message: "Give each variable a declaration of its own.",
  },
];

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
    rules: {
      "@typescript-eslint/explicit-function-return-type": "error",
      "@typescript-eslint/consistent-type-imports": [
        "error",
        { fixStyle: "inline-type-imports", disallowTypeAnnotations: false },
      ],
      "@typescript-eslint/no-import-type-side-effects": "error",
    },
  },
  ...Object.entries(LAYERS).map(([layer, allowed]) =>
    [1, 2].map((depth) => importsOf(layer, allowed, depth)),
  ),
  {
    files: ["policies/checks/**"],
    rules: {
      "no-restricted-imports": [
        "error",
        {
          patterns: [
            {
              regex: "/inventory/(removals|cluster-fate|twins)$",
              message: "A state check sees one snapshot, and no step.",
            },
          ],
        },
      ],
    },
  },
  { rules: { "no-restricted-syntax": ["error", ...PLAIN_LAYOUT] } },
  {
    files: ["policies/{inventory,checks,steps,explain,sources}/**"],
    rules: { "no-restricted-syntax": ["error", ...PLAIN_LAYOUT, NO_TIMING] },
  },
  {
    files: ["policies/rules/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        ...PLAIN_LAYOUT,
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
