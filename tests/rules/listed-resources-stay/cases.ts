import test from "ava";
import { k8sProvider, on, replay, resource, secret, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const RULE = "listed-resources-stay";
const listing = (...resources) => ({ config: { [RULE]: { resources } } });
const database = resource("aws:rds/instance:Instance", "db", { id: "db" });
const record = resource("cloudflare:index/record:Record", "www");

testCases(test, RULE, [
  ["nothing is listed", [database], [], false],
  ["a pattern of types", [database], [], says("deleted", '"db"'), listing("aws:rds/**")],
  [
    "a type of a provider that the pack does not know",
    [record],
    [record],
    warns(says("unseen", '"www"')),
    listing(record.type),
  ],
  [
    "an AWS type, in an update with no preview",
    [database],
    [database],
    warns(says("unseen")),
    { ...listing(database.type), mode: "update", args: ["up", "--skip-preview"] },
  ],
  [
    "a list that is no list",
    [database],
    [database],
    says("config", '"resources"'),
    { config: { [RULE]: { resources: "db" } } },
  ],
  ["a name is listed", [database], [], says("deleted", '"db"'), listing("**::db")],
  [
    "a pattern with one colon",
    [database],
    [database],
    says("pattern", '"rds:Instance"'),
    listing("rds:Instance"),
  ],
  [
    "`pulumi do` deletes nothing that a program made",
    [database],
    [],
    false,
    { ...listing("aws:rds/**"), args: ["do", "aws:s3:Bucket", "create", "logs"] },
  ],
]);

test.serial("listed-resources-stay: a new key in a map that has become secret is not printed", async (t) => {
  const map = (data) => [
    k8sProvider(),
    resource("kubernetes:core/v1:ConfigMap", "map", { metadata: { name: "map" }, data }, on(k8sProvider())),
  ];
  const { text, outcomes } = await replay({
    deployed: map({ a: "1" }),
    program: map(secret.onWire({ a: "1", planted: "2" })),
    config: { "listed-resources-stay": { resources: ["**::map"] } },
  });
  t.regex(text, /replaced because data changes/);
  t.notRegex(JSON.stringify(outcomes), /planted/);
});
