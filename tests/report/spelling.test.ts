import test from "ava";
import { inLanguage } from "../../policies/report/spelling";

const RUNTIMES = ["python", "go", "dotnet", "java", "yaml"];

/** A fix as a rule writes it, and then in each of those languages. */
const FIXES = [
  [
    'set enableConfigMapMutable: true on eks.Cluster "myCluster".',
    'set enable_config_map_mutable=True on eks.Cluster "myCluster".',
    'set EnableConfigMapMutable: pulumi.Bool(true) on eks.Cluster "myCluster".',
    'set EnableConfigMapMutable = true on eks.Cluster "myCluster".',
    'set .enableConfigMapMutable(true) on eks.Cluster "myCluster".',
    'set enableConfigMapMutable: true on eks.Cluster "myCluster".',
  ],
  [
    "set protect: true.",
    "set protect=True.",
    "set pulumi.Protect(true).",
    "set Protect = true.",
    "set .protect(true).",
    "set protect: true.",
  ],
  [
    'add aliases: ["urn:a::b c"] to it',
    'add aliases=["urn:a::b c"] to it',
    'add pulumi.Aliases([]pulumi.Alias{{URN: pulumi.URN("urn:a::b c")}}) to it',
    'add Aliases = { new Alias { Urn = "urn:a::b c" } } to it',
    'add .aliases(Alias.withUrn("urn:a::b c")) to it',
    'add aliases: ["urn:a::b c"] to it',
  ],
  [
    "add dependsOn: [cluster]",
    "add depends_on=[cluster]",
    "add pulumi.DependsOn([]pulumi.Resource{cluster})",
    "add DependsOn = { cluster }",
    "add .dependsOn(cluster)",
    'add dependsOn: ["${cluster}"]',
  ],
  [
    "restore vpcConfig.subnetIds, or data.myKey.",
    "restore vpc_config.subnet_ids, or data.myKey.",
    "restore VpcConfig.SubnetIds, or Data.myKey.",
    "restore VpcConfig.SubnetIds, or Data.myKey.",
    "restore vpcConfig.subnetIds, or data.myKey.",
    "restore vpcConfig.subnetIds, or data.myKey.",
  ],
];

for (const [fix, ...expected] of FIXES) {
  test(`it is spelt in each language: ${fix}`, (t) => {
    t.deepEqual(
      RUNTIMES.map((runtime) => inLanguage(fix, runtime)),
      expected,
    );
    t.deepEqual([inLanguage(fix, "nodejs"), inLanguage(fix, undefined)], [fix, fix]);
  });
}

test("commands, names, ARNs and the keys of a kubeconfig or of aws-auth are left as they are", (t) => {
  const fix =
    'run `pulumi config set kubernetes:enableConfigMapMutable true` on "a fooBar: true b", list arn:aws:iam::1:role/myRole in mapRoles, and set exec.apiVersion to client.authentication.k8s.io/v1beta1. Add interactiveMode: Never, and make {"roleArn":"a"} its entry. It needs amazonaws.com.';
  for (const runtime of RUNTIMES) t.is(inLanguage(fix, runtime), fix);
});
