export interface Urn {
  readonly stack: string;
  readonly project: string;
  /** The types of its ancestors and then its own, joined by `$`. */
  readonly qualifiedType: string;
  readonly name: string;
}

export function parseUrn(urn: string): Urn | undefined {
  const [, stack, project, qualifiedType, name] = /^urn:pulumi:(.*?)::(.*?)::(.*?)::(.*)$/s.exec(urn) ?? [];
  return stack && project && qualifiedType && name !== undefined
    ? { stack, project, qualifiedType, name }
    : undefined;
}

/** The URN in a provider reference, which is `<urn>::<id>`. */
export const referencedUrn = (reference: string): string => reference.slice(0, reference.lastIndexOf("::"));

/** As Pulumi prints a type: `aws:rds:Instance` for `aws:rds/instance:Instance`. */
export const printedType = (token: string): string =>
  token.replace(/\/([^/:]+):([^:]+)$/, (whole, file: string, name: string) =>
    file.toLowerCase() === name.toLowerCase() ? `:${name}` : whole,
  );

/** The end of a URN, which is the same in every stack. */
export function typeAndName(urn: string): string {
  const parsed = parseUrn(urn);
  return parsed ? `${parsed.qualifiedType}::${parsed.name}` : urn;
}

/** Such as `Service "shop"`. Several resources may have one name. */
export const withKind = ({ type, name }: { readonly type: string; readonly name: string }): string =>
  `${type.startsWith("pulumi:providers:") ? "provider" : type.slice(type.lastIndexOf(":") + 1)} "${name}"`;
