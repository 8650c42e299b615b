const PREFIX = "k8s-aws-v1.";
const LIFETIME_MS = 15 * 60_000;

export const isEksToken = (token: string): boolean => token.startsWith(PREFIX);

/** An EKS token is a signed URL, with the time of signing in it. Infinity if that cannot be read, and undefined for another token. */
export function expiryOfEksToken(token: string): number | undefined {
  if (!isEksToken(token)) return undefined;
  const url = Buffer.from(token.slice(PREFIX.length), "base64url").toString();
  const [, ...parts] = /X-Amz-Date=(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z/.exec(url) ?? [];
  const signed = Date.parse(`${parts.slice(0, 3).join("-")}T${parts.slice(3).join(":")}Z`);
  return Number.isNaN(signed) ? Infinity : signed + LIFETIME_MS;
}
