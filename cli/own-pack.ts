// What a report adds for a user's own pack.
import { parseUrn } from "../policies/model/urn";
import type { Entry, Judged, Outcome } from "../policies/report/outcome";
import type { ViolationEvent } from "../policies/run/engine-events";
import type { Config } from "./config";

/** A violation of one of the pack's ordinary CrossGuard policies, which has only its text. */
export function asOutcome({ policyName, message, resourceUrn: urn = "" }: ViolationEvent): Outcome & Judged {
  const { name = "", qualifiedType = "" } = parseUrn(urn) ?? {};
  const [description = "", ...lines] = message
    .replace(/<\{%[^%]*%\}>/g, "")
    .trim()
    .split("\n");
  return {
    rule: policyName,
    id: "violation",
    status: "reported",
    step: "undecided",
    more: "",
    resource: { urn, name, type: qualifiedType.replace(/.*\$/, "") },
    consequence: lines.join(" ") || description,
    cause: `"${name}" breaks ${policyName}: ${description}`,
    fix: "do as the policy says.",
  };
}

/** The engine takes a misspelt name, and a pack with none of the stage's policies, in silence. */
export function noticesOn(
  { own, policies }: Config,
  ran: readonly string[] | undefined,
  reported: readonly string[],
): Entry[] {
  if (!own || !ran) return [];
  const known = new Set(["all", ...ran, ...reported]);
  const unmet = Object.entries(own.entries).filter(
    ([name, { enforcementLevel }]) => !known.has(name) && enforcementLevel !== "disabled",
  );
  const texts = [
    ...unmet.map(
      ([name]) =>
        `the config names "${name}", which is no change policy of this pack. Check its spelling, unless it is an ordinary CrossGuard policy.`,
    ),
    ...(ran.some((name) => name in policies)
      ? []
      : ["this pack has none of the policies of eks-guard, so the stage did not apply."]),
  ];
  return texts.map((text) => ({ status: "notice", text }));
}
