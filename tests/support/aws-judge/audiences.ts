// A stand-in for two calls that moto lacks. It changes an OIDC provider's audiences by recreating the provider.
const EDITS = {
  AddClientIDToOpenIDConnectProvider: (ids, id) => [...ids, id],
  RemoveClientIDFromOpenIDConnectProvider: (ids, id) => ids.filter((each) => each !== id),
};

const listIn = (xml, list) =>
  [...xml.split(list)[1].matchAll(/<member>\s*([^<\s]+)/g)].map(([, member]) => member);
const asMembers = (list, members) =>
  Object.fromEntries(members.map((each, at) => [`${list}.member.${at + 1}`, each]));

/** Undefined for any other call. `callMoto` takes the parameters of a call to IAM. */
export async function editAudiences(form: URLSearchParams, callMoto) {
  const { Action, ClientID, OpenIDConnectProviderArn } = Object.fromEntries(form);
  if (!EDITS[Action]) return undefined;
  const old = await callMoto({ Action: "GetOpenIDConnectProvider", OpenIDConnectProviderArn });
  await callMoto({ Action: "DeleteOpenIDConnectProvider", OpenIDConnectProviderArn });
  await callMoto({
    Action: "CreateOpenIDConnectProvider",
    Url: `https://${OpenIDConnectProviderArn.split("oidc-provider/")[1]}`,
    ...asMembers("ClientIDList", EDITS[Action](listIn(old, "ClientIDList"), ClientID)),
    ...asMembers("ThumbprintList", listIn(old, "ThumbprintList")),
  });
  return `<${Action}Response></${Action}Response>`;
}
