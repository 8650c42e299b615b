import { listOf, statementsOf, textsOf } from "./iam-policy";
import { isRecord } from "./parsed";
import { idiom, phrase, type Text } from "./phrase";
import { canStartWith, matchesWildcard } from "./wildcard";

const EKS_ISSUER = /:oidc-provider\/((?:https:\/\/)?oidc[.-]eks\..+)$/s;
const SOUND_ISSUER = /^oidc[.-]eks\.[a-z]{2,4}(?:-[a-z]+){1,2}-\d+\.[a-z0-9.-]+\/id\/[0-9A-F]+$/i;
export const POD_IDENTITY = "pods.eks.amazonaws.com";
export const USUAL_AUDIENCE = "sts.amazonaws.com";
/** The claims of a token that IAM offers as condition keys. */
const CLAIMS = ["sub", "aud", "oaud", "amr", "email"];
const SUBJECT_PREFIX = "system:serviceaccount:";
const SUBJECT = /^system:serviceaccount:[a-z0-9-]+:[a-z0-9.-]+$/;
/** The operators that fail when their key is absent. Negated, IfExists and ForAllValues ones pass then. */
const POSITIVE_OPERATOR = /^(?:ForAnyValue:)?String(Equals|EqualsIgnoreCase|Like)$/;

export interface TrustFault {
  readonly reason: string;
  readonly cure: Text;
  /** Some pod may get in all the same. */
  readonly isDoubtful?: boolean;
}

/** The same, from the policy's text. Most roles trust something else, and a stack may have thousands. */
export function irsaFaultInText(text: string): TrustFault | undefined {
  if (!/oidc[.-]eks\./.test(text)) return undefined;
  let document: unknown;
  try {
    document = JSON.parse(text.trim());
  } catch {
    return {
      reason: "its trust policy is not JSON",
      cure: phrase`build the text with ${idiom("toJson")}.`,
    };
  }
  return irsaFault(document);
}

/** Why no pod can assume a role that trusts an EKS OIDC provider. Undefined if one can, or if it trusts none. */
export function irsaFault(document: unknown): TrustFault | undefined {
  const statements = isRecord(document) ? listOf(document.Statement) : [];
  const verdicts = statements.flatMap((statement, index) =>
    isRecord(statement)
      ? trusted(statement, "Federated")
          .flatMap((principal) => {
            const issuer = EKS_ISSUER.exec(principal)?.[1];
            if (!issuer) return [];
            return [
              principalFault(principal, issuer) ??
                actionFault(statement) ??
                conditionFault(statement.Condition, issuer),
            ];
          })
          .map((fault) => fault && { ...fault, reason: `statement ${index + 1} ${fault.reason}` })
      : [],
  );
  if (verdicts.includes(undefined)) return undefined;
  const fault = verdicts.find((each) => each?.isDoubtful) ?? verdicts[0];
  return fault && statements.some(admitsPodIdentity) ? { ...fault, isDoubtful: true } : fault;
}

function trusted({ Effect, Principal }: Record<string, unknown>, kind: string): string[] {
  return Effect === "Allow" && isRecord(Principal) ? textsOf(Principal[kind]) : [];
}

function allows(statement: Record<string, unknown>, action: string): boolean {
  return (
    "NotAction" in statement ||
    textsOf(statement.Action).some((pattern) => matchesWildcard(pattern.toLowerCase(), action))
  );
}

const admitsPodIdentity = (statement: unknown): boolean =>
  isRecord(statement) &&
  trusted(statement, "Service").includes(POD_IDENTITY) &&
  allows(statement, "sts:assumerole");

function principalFault(principal: string, issuer: string): TrustFault | undefined {
  const cure = "use the ARN of the cluster's IAM OIDC provider, as AWS gives it.";
  if (issuer.startsWith("https:")) return { reason: "has https:// in its provider's ARN", cure };
  if (/^arn:aws[a-z-]*:iam::\d{12}:/.test(principal) && SOUND_ISSUER.test(issuer)) return undefined;
  return { reason: "has a placeholder or a slip for the account, region or id in its provider's ARN", cure };
}

function actionFault(statement: Record<string, unknown>): TrustFault | undefined {
  if (allows(statement, "sts:assumerolewithwebidentity")) return undefined;
  return {
    reason: "does not allow sts:AssumeRoleWithWebIdentity",
    cure: "set Action to sts:AssumeRoleWithWebIdentity.",
  };
}

function conditionFault(condition: unknown, issuer: string): TrustFault | undefined {
  const faults = Object.entries(isRecord(condition) ? condition : {}).flatMap(([operator, tests]) => {
    const comparison = POSITIVE_OPERATOR.exec(operator)?.[1];
    if (!comparison || !isRecord(tests)) return [];
    return Object.entries(tests).flatMap(
      ([key, values]) =>
        testFault(key.toLowerCase(), issuer.toLowerCase(), comparison, textsOf(values)) ?? [],
    );
  });
  return faults.find(({ isDoubtful }) => !isDoubtful) ?? faults[0];
}

function testFault(
  key: string,
  issuer: string,
  comparison: string,
  values: string[],
): TrustFault | undefined {
  if (key.startsWith("aws:") || key.startsWith("sts:")) return undefined;
  if (!key.startsWith(`${issuer}:`)) {
    const mistake = key.startsWith("arn:")
      ? "the provider's whole ARN"
      : key.startsWith("https:")
        ? "https://"
        : "another issuer";
    return {
      reason: `has a condition key that starts with ${mistake}`,
      cure: 'start each condition key with the part of the provider ARN after "oidc-provider/".',
    };
  }
  const claim = key.slice(issuer.length + 1);
  if (!CLAIMS.includes(claim))
    return {
      reason: "tests a claim that no token has",
      cure: "end the key with :sub for the subject, or :aud for the audience.",
    };
  if (claim === "aud") return audienceFault(values, comparison);
  if (claim !== "sub" || values.some((value) => canBeSubject(value, comparison))) return undefined;
  if (comparison !== "Like" && values.some((value) => /[*?]/.test(value))) {
    return {
      reason: "has a wildcard under StringEquals, where it is a plain character",
      cure: "use StringLike for the subject.",
    };
  }
  return {
    reason: "has a malformed subject",
    cure: `write the subject as ${SUBJECT_PREFIX}<namespace>:<name>.`,
  };
}

function audienceFault(values: string[], comparison: string): TrustFault | undefined {
  const isUsual = (value: string): boolean =>
    comparison === "Like" ? matchesWildcard(value, USUAL_AUDIENCE) : value.toLowerCase() === USUAL_AUDIENCE;
  if (values.some(isUsual)) return undefined;
  if (values.every((value) => value.startsWith(SUBJECT_PREFIX)))
    return {
      reason: "has the subject under :aud",
      cure: `put the subject under :sub. The audience is ${USUAL_AUDIENCE}.`,
    };
  return {
    reason: "asks for an unusual audience",
    cure: `use ${USUAL_AUDIENCE}, unless the service account's annotation and the OIDC provider both name this one.`,
    isDoubtful: true,
  };
}

function canBeSubject(value: string, comparison: string): boolean {
  if (value.includes("${")) return true;
  if (comparison === "Like" && /[*?]/.test(value)) return canStartWith(value, SUBJECT_PREFIX);
  return SUBJECT.test(comparison === "EqualsIgnoreCase" ? value.toLowerCase() : value);
}

/** The issuers of the OIDC providers that a policy trusts, without `https://`. It may be text or a document. */
export function trustedIssuers(policy: unknown): string[] {
  if (typeof policy === "string" && !policy.includes("oidc-provider")) return [];
  return statementsOf(policy)
    .flatMap((statement) => trusted(statement, "Federated"))
    .flatMap((principal) => /:oidc-provider\/(.+)$/s.exec(principal)?.[1] ?? []);
}

/** In China a service's name may end in `.cn`. */
export const trustsService = (policy: unknown, service: string, action = "sts:AssumeRole"): boolean =>
  statementsOf(policy).some(
    (statement) =>
      trusted(statement, "Service").some((name) => name === service || name === `${service}.cn`) &&
      allows(statement, action.toLowerCase()),
  );

/** For each statement that takes a token from an OIDC provider, the lists of values that it holds one claim to. */
function testsOf(policy: unknown, claim: string): { comparison: string; values: string[] }[][] {
  return statementsOf(policy)
    .filter(
      (statement) =>
        trusted(statement, "Federated").length > 0 && allows(statement, "sts:assumerolewithwebidentity"),
    )
    .map(({ Condition }) =>
      Object.entries(isRecord(Condition) ? Condition : {}).flatMap(([operator, tests]) => {
        const comparison = POSITIVE_OPERATOR.exec(operator)?.[1];
        const own = Object.entries(isRecord(tests) ? tests : {}).filter(([key]) => key.endsWith(`:${claim}`));
        return comparison ? own.map(([, values]) => ({ comparison, values: textsOf(values) })) : [];
      }),
    );
}

export const subjectsTrusted = (policy: unknown): string[] =>
  testsOf(policy, "sub").flatMap((tests) => tests.flatMap(({ values }) => values));

/** Whether a pod of this service account can assume the role with its token. */
export function trustsAccount(policy: unknown, namespace: string, name: string): boolean {
  const subject = `${SUBJECT_PREFIX}${namespace}:${name}`;
  return testsOf(policy, "sub").some((tests) =>
    tests.every(({ comparison, values }) =>
      values.some((value) =>
        comparison === "Like" ? matchesWildcard(value, subject) : value.toLowerCase() === subject,
      ),
    ),
  );
}
