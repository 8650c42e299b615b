import { existsSync, readFileSync } from "node:fs";

const uncoloured = (text) => text.replace(/<\{%.*?%\}>/g, "");

/** The policy violations and the steps in the engine's own event log. */
export function readEvents(file) {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  const events = lines.map((line) => JSON.parse(line));
  return {
    findings: events
      .flatMap(({ policyEvent }) => policyEvent ?? [])
      .map((event) => ({
        policy: event.policyName,
        level: event.enforcementLevel,
        urn: event.resourceUrn,
        message: uncoloured(event.message),
      })),
    steps: events.flatMap(({ resourcePreEvent }) => resourcePreEvent?.metadata ?? []),
    errors: events.flatMap(({ diagnosticEvent: event }) =>
      event?.severity === "error" ? { urn: event.urn, message: uncoloured(event.message) } : [],
    ),
    eventText: lines.join("\n"),
  };
}

/** What the engine plans for the aws-auth maps that were deployed: its worst step. */
export function plannedForAwsAuth(steps) {
  const ops = steps
    .filter(({ old, type }) => old?.id === "kube-system/aws-auth" && type.includes(":ConfigMap"))
    .map(({ op }) => op);
  if (ops.some((op) => /^(?:replace|create-replacement)$/.test(op))) return "replace";
  if (ops.some((op) => op.startsWith("delete"))) return "delete";
  return ops.includes("update") ? "update" : "none";
}
