import test from "ava";
import { parseMappings } from "../../policies/formats/aws-auth";
import { admin, mapRoles, roleArn } from "../support/building-blocks";

const ARN = roleArn("ops");
const CLEAN = mapRoles(admin("ops"));
const read = (text) => parseMappings("mapRoles", text);

for (const [spelling, text] of Object.entries({
  JSON: JSON.stringify([{ groups: ["system:masters"], username: "ops", rolearn: ARN }]),
  "CRLF and a byte-order mark": `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`,
  "comments and indentation": `# admins\n${CLEAN.replace(/^/gm, "    ")}`,
  "odd case in keys": CLEAN.replace("rolearn", "roleARN").replace("groups", "Groups"),
  "a folded ARN": CLEAN.replace(ARN, `>-\n    ${ARN}`),
  "an earlier entry for the same role": mapRoles({ ...admin("ops"), groups: [] }, admin("ops")),
})) {
  test(`${spelling} reads as the clean text does`, (t) => {
    t.deepEqual(read(text), {
      faults: [],
      mappings: [{ arn: ARN, principal: ARN, username: "ops", groups: ["system:masters"] }],
    });
  });
}

for (const [text, reason] of [
  [`rolearn: ${ARN}`, /is not a list/],
  [`- role_arn: ${ARN}`, /entry 1 of mapRoles has no rolearn/],
  ["- rolearn: ops", /not an ARN/],
  [`- rolearn: ${roleArn("team/ops")}`, /has a path/],
  ["- rolearn: arn:aws:sts::111122223333:assumed-role/ops/ann", /assumed-role/],
  [`- rolearn: ${ARN}\n  groups: system:masters`, /groups that are not a list/],
  [`- rolearn: ${ARN}\n  username: {{SessionName}}`, /username that is not text/],
] as const) {
  test(`${JSON.stringify(text)} is a fault`, (t) => t.regex(read(text).faults[0].reason, reason));
}

test("blank values, SSO entries, user paths and unquoted account ids are no faults", (t) => {
  for (const text of ["", " \n", '""', "[]", "# none yet", "- sso: {permissionSetName: admin}"])
    t.deepEqual(read(text).faults, []);
  t.deepEqual(parseMappings("mapUsers", "- userarn: arn:aws:iam::111122223333:user/team/ann").faults, []);
  t.deepEqual(parseMappings("mapAccounts", "- 012345678901").faults, []);
});
