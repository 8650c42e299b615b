const EKS_DOMAIN = /\.(?:amazonaws\.com(?:\.cn)?|amazonwebservices\.com\.cn|api\.aws)$/;

function urlOf(server: string): URL | undefined {
  const address = server.includes("://") ? server : `https://${server}`;
  return URL.canParse(address) ? new URL(address) : undefined;
}

/** One spelling for each API server: host case, a default port and a final slash make no difference. */
export function canonicalEndpoint(server: string): string {
  const url = urlOf(server);
  return url ? `${url.protocol}//${url.host}${url.pathname.replace(/\/$/, "")}` : server;
}

export function isEksEndpoint(server: string): boolean {
  const host = urlOf(server)?.hostname.replace(/\.$/, "") ?? "";
  // Load balancers and API gateways share these domains, may be named "eks", and are publicly trusted.
  if (/\.(?:elb|execute-api)\./.test(host)) return false;
  return EKS_DOMAIN.test(host) && /\.eks(?:-cluster)?\./.test(host);
}
