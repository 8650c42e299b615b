// The ARNs, ids, URLs and host names by which text refers to a resource.
import { isRecord } from "./parsed";

const OUTPUTS = [
  "arn",
  "url",
  "endpoint",
  "address",
  "dnsName",
  "hostname",
  "readerEndpoint",
  "primaryEndpointAddress",
  "configurationEndpointAddress",
  "repositoryUrl",
  "bucketDomainName",
  "bucketRegionalDomainName",
];

const AWS_ID = /^[a-z]+(?:-[a-z]+)?-[0-9a-f]{8,32}$/;
const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
/** A host name of three labels or more, which may have a port and a path. */
const ADDRESS = /^(?:[a-z+]+:\/\/)?([a-z0-9-]+(?:\.[a-z0-9-]+)+\.[a-z]+)(?::\d+)?(\/.*?)?\/?$/i;
const LONGEST = 2048;
const MOST_SEGMENTS = 12;

/** An address loses its scheme and its port. Undefined for text that could be met by chance. */
function distinctive(text: unknown, type: string): string | undefined {
  if (typeof text !== "string" || text.length > LONGEST) return undefined;
  if (text.startsWith("arn:") || AWS_ID.test(text) || (type.startsWith("aws") && UUID.test(text)))
    return text;
  const [, host, path = ""] = ADDRESS.exec(text) ?? [];
  return host && host + path;
}

interface State {
  readonly type: string;
  readonly id: string;
  readonly inputs?: unknown;
  readonly outputs?: unknown;
}

/** What it was given is another resource's, as a queue policy's id is the URL of its queue. */
export function identifiersIn({ type, id, inputs, outputs }: State): string[] {
  if (/^(?:kubernetes|pulumi|random):/.test(type) || !isRecord(outputs)) return [];
  const given = new Set(isRecord(inputs) ? Object.values(inputs) : []);
  return [id, ...OUTPUTS.map((key) => outputs[key])].flatMap((each) =>
    given.has(each) ? [] : (distinctive(each, type) ?? []),
  );
}

/** The names with which a new resource would get this identifier again. A random part in it rules that out. */
export function namesBehind(identifier: string): string[] {
  if (identifier.split(/[/:]/).some((segment) => UUID.test(segment) || /^[0-9a-f]{16}$/.test(segment)))
    return [];
  const text = identifier.replace(/:\*$/, "");
  // An ARN or a URL ends with the name, which may have slashes of its own. A host name starts with it.
  const endings = prefixesOf(text, /[/:]/g).map(({ length }) => text.slice(length + 1));
  return [...endings, ...prefixesOf(text, /\./g)].filter(Boolean);
}

/** The text up to each of its first separators, and the whole of it. */
function prefixesOf(text: string, separator: RegExp): string[] {
  const ends = [...text.matchAll(separator)].slice(0, MOST_SEGMENTS).map(({ index }) => index);
  return [...ends.map((end) => text.slice(0, end)), text];
}

/** Every part of some text that could be a whole identifier, such as the bucket in the ARN of an object. */
export function candidatesIn(text: string): string[] {
  return text
    .split(/[^\w+=.@/:-]+/)
    .filter((word) => word.length > 10 && word.length <= LONGEST)
    .flatMap((word) => [
      ...(word.includes("arn:") ? prefixesOf(word.slice(word.indexOf("arn:")), /[/:]/g) : []),
      ...word.split(/[:@=]/).flatMap((part) => prefixesOf(part.replace(/^\/+|\.$/g, ""), /\//g)),
      ...word.split(/[^\w-]/),
    ]);
}
