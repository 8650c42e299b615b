import test from "ava";
import { alias, dependsOn, input, phrase, quote, setting } from "../../policies/formats/phrase";
import { inLanguage, plain, quotedIn } from "../../policies/formats/spelling";

const RUNTIMES = ["nodejs", "python", "go", "dotnet", "java", "yaml"];

/** A piece of a fix, and then its spelling in each of those languages. */
const PIECES = [
  [
    setting("enableConfigMapMutable", true),
    "enableConfigMapMutable: true",
    "enable_config_map_mutable=True",
    "EnableConfigMapMutable: pulumi.Bool(true)",
    "EnableConfigMapMutable = true",
    ".enableConfigMapMutable(true)",
    "enableConfigMapMutable: true",
  ],
  [
    setting("protect", true),
    "protect: true",
    "protect=True",
    "pulumi.Protect(true)",
    "Protect = true",
    ".protect(true)",
    "protect: true",
  ],
  [
    alias("urn:a::b c"),
    'aliases: ["urn:a::b c"]',
    'aliases=["urn:a::b c"]',
    'pulumi.Aliases([]pulumi.Alias{{URN: pulumi.URN("urn:a::b c")}})',
    'Aliases = { new Alias { Urn = "urn:a::b c" } }',
    '.aliases(Alias.withUrn("urn:a::b c"))',
    'aliases: ["urn:a::b c"]',
  ],
  [
    dependsOn("cluster"),
    "dependsOn: [cluster]",
    "depends_on=[cluster]",
    "pulumi.DependsOn([]pulumi.Resource{cluster})",
    "DependsOn = { cluster }",
    ".dependsOn(cluster)",
    'dependsOn: ["${cluster}"]',
  ],
  [
    input("vpcConfig.subnetIds"),
    "vpcConfig.subnetIds",
    "vpc_config.subnet_ids",
    "VpcConfig.SubnetIds",
    "VpcConfig.SubnetIds",
    "vpcConfig.subnetIds",
    "vpcConfig.subnetIds",
  ],
  [
    input(["data", "my.Key"]),
    "data.my.Key",
    "data.my.Key",
    "Data.my.Key",
    "Data.my.Key",
    "data.my.Key",
    "data.my.Key",
  ],
] as const;

for (const [piece, ...expected] of PIECES)
  test(`it is spelt in each language: ${expected[0]}`, (t) => {
    t.deepEqual(
      RUNTIMES.map((runtime) => inLanguage(piece, runtime)),
      expected,
    );
    t.is(plain(piece), expected[0]);
  });

test("words stay as they are, whatever they look like", (t) => {
  const fix = phrase`set fooBar: true on ${'"a.bC"'}, and list ${quote("arn:aws:iam::1:role/myRole")} in mapRoles.`;
  for (const runtime of RUNTIMES)
    t.is(
      inLanguage(fix, runtime),
      'set fooBar: true on "a.bC", and list arn:aws:iam::1:role/myRole in mapRoles.',
    );
});

test("a quoted value and a key of the user's own are marked, so that a secret in them can be blanked", (t) => {
  const fix = phrase`restore ${input("tags.team")} and ${input("roleArn")} to ${quote("arn:a")}`;
  t.deepEqual(quotedIn(fix, "go"), ["Tags.team", "arn:a"]);
});
