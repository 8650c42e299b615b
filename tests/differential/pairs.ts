import fc from "fast-check";

const oneOf = fc.constantFrom;

/** Each setting of a program, with the values it may take. The first is the usual one. */
const SETTINGS = {
  roles: ["ops", "ops,ci", "ci,ops", "", undefined],
  rolesSpelling: ["yaml", "json", "commented"],
  users: [undefined, "ann", "bob"],
  binaryData: [undefined, "aGk=", "aG8="],
  label: [undefined, "a", "b"],
  annotation: [undefined, "a"],
  immutable: [undefined, false, true],
  objectName: ["aws-auth", "aws-auth-2"],
  namespace: ["kube-system", "default"],
  namespaceFrom: ["metadata", "provider", "context"],

  server: ["a", "b"],
  ca: ["data", "wrapped", "commented", "file", "insecure"],
  compression: [undefined, false, true],
  tlsName: [undefined, "kubernetes"],
  extension: [undefined, "a", "b"],
  entryName: ["main", "renamed"],
  unusedEntry: ["a", "b"],
  selectedBy: ["current-context", "context", "cluster"],
  user: ["token", "exec"],
  spelling: ["json", "yaml", "crlf", "bom", "object", "path", "samePath"],

  mutable: [undefined, true, false],
  serverSide: [undefined, true, false],
  identifier: [undefined, "one", "two"],
  providerName: ["k8s", "main"],
  eksName: ["one", "two"],
  eksTag: ["a", "b"],
  eksMode: ["API_AND_CONFIG_MAP", "API"],

  name: ["auth", "access"],
  parent: [undefined, "Team", "Platform"],
  ignoreChanges: [undefined, "data", "data.mapRoles", 'data["mapUsers"]', "metadata.labels"],
  protect: [undefined, true],
  retainOnDelete: [undefined, true],
  deleteBeforeReplace: [undefined, true, false],
  replaceOnChanges: [undefined, "*", "data", "metadata.labels"],
  removed: [undefined, true],
};
const ONLY_AFTER = ["objectName", "namespace", "eksMode", "removed"];
const POSITIONS = [
  "kubeconfig",
  "context",
  "mutable",
  "identifier",
  "providerNamespace",
  "mapRoles",
  "data",
  "label",
  "immutable",
  "objectName",
  "metadata",
];

const sometimes = (arbitrary, otherwise, odds = 4) =>
  fc.oneof({ arbitrary, weight: 1 }, { arbitrary: fc.constant(otherwise), weight: odds });
const positions = (odds) => sometimes(fc.subarray(POSITIONS, { minLength: 1, maxLength: 2 }), [], odds);

const deployed = fc.record({
  ...Object.fromEntries(
    Object.entries(SETTINGS).map(([key, values]) => [
      key,
      ONLY_AFTER.includes(key) ? fc.constant(values[0]) : sometimes(oneOf(...values), values[0]),
    ]),
  ),
  mutable: oneOf(...SETTINGS.mutable),
  identifier: oneOf(undefined, undefined, "one"),
  secret: positions(3),
});

const EDITS = Object.entries(SETTINGS).flatMap(([key, values]) => values.map((value) => [key, value]));
const pair = fc.record({
  before: deployed,
  edits: fc.array(oneOf(...EDITS), { minLength: 1, maxLength: 5 }),
  newRoles: sometimes(oneOf(...SETTINGS.roles), null, 3),
  unknown: positions(3),
  secret: positions(4),
  aliased: fc.boolean(),
  providerAliased: fc.boolean(),
  /** The unknowns turn out in the worst way. */
  hostile: fc.boolean(),
  onEksCluster: sometimes(fc.constant(true), false, 6),
  drift: sometimes(oneOf("edited", "edited", "deleted"), undefined, 3),
  targeted: fc.boolean(),
  replaceFlag: sometimes(fc.constant(true), false, 40),
});

/** What the pairs of one stack have in common. */
export const MODES = ["plain", "refreshFlag", "target", "refreshed", "environment", "stackConfig"];

const ON_THE_MAP = [
  "roles",
  "rolesSpelling",
  "users",
  "binaryData",
  "label",
  "annotation",
  "immutable",
  "ignoreChanges",
  "removed",
];

/** Leaves out what the engine or the API server refuses outright, since one refusal ends the preview for every pair. */
function assemble({ before, edits, newRoles, unknown, secret, ...rest }, mode, index) {
  const targeted = mode !== "target" || rest.targeted;
  const onDefaultProvider = mode === "stackConfig" && index === 0;
  const chosen = [...edits, ...(newRoles === null ? [] : [["roles", newRoles]])].filter(
    ([key]) => (targeted && !onDefaultProvider) || ON_THE_MAP.includes(key),
  );
  const after = {
    ...before,
    ...Object.fromEntries(chosen),
    unknown: targeted && !onDefaultProvider ? unknown : [],
    secret: [...before.secret, ...secret],
  };
  const differs = (...keys) => keys.some((key) => before[key] !== after[key]);
  const isFrozen =
    after.immutable === true &&
    !differs("roles", "rolesSpelling", "users", "binaryData") &&
    !rest.drift &&
    after.unknown.length === 0;
  return {
    ...rest,
    targeted,
    onDefaultProvider,
    after,
    onEksCluster: rest.onEksCluster && !onDefaultProvider,
    replaceFlag: rest.replaceFlag && targeted,
    drift: rest.drift === "deleted" && !mode.startsWith("refresh") ? undefined : rest.drift,
    before: {
      ...before,
      unknown: [],
      immutable: before.immutable === true && !isFrozen ? undefined : before.immutable,
      protect: after.removed || (differs("name", "parent") && !rest.aliased) ? undefined : before.protect,
    },
  };
}

export function generateBatch(seed, size) {
  const mode = MODES[seed % MODES.length];
  const pairs = fc
    .sample(pair, { seed, numRuns: size, unbiased: true })
    .map((each, index) => assemble(each, mode, index));
  return { mode, pairs };
}

/** A pair of the usual programs, but for what is given. */
export function usualPair({ before = {}, after = {}, ...rest }) {
  const usual = {
    ...Object.fromEntries(Object.entries(SETTINGS).map(([key, [first]]) => [key, first])),
    unknown: [],
    secret: [],
    ...before,
  };
  return { targeted: true, ...rest, before: usual, after: { ...usual, ...after } };
}

/** Only what sets a pair apart from the usual, for a report. */
export function describePair({ before, after, ...rest }) {
  const unusual = (settings, base) =>
    Object.entries(settings)
      .filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(base(key)))
      .map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  const deployedAs = unusual(before, (key) => (key in SETTINGS ? SETTINGS[key][0] : []));
  return `deployed: ${deployedAs.join(" ")}\n  changed: ${unusual(after, (key) => before[key]).join(" ")}\n  with: ${JSON.stringify(rest)}`;
}
