// The API server's own schema of its kinds.

/** `definitionOf` follows references, and adds the name of the definition that it came to. */
export async function readSchema(api) {
  const { paths } = await api.call("GET", "/openapi/v3");
  const definitions: Record<string, any> = {};
  for (const path of Object.keys(paths).filter((each) => /^apis?\/(?:.*\/)?v\d+$/.test(each)))
    Object.assign(definitions, (await api.call("GET", `/openapi/v3/${path}`)).components.schemas);
  const definitionOf = (schema) => {
    const name = (schema?.$ref ?? schema?.allOf?.[0].$ref)?.split("/").pop();
    return name ? { ...definitions[name], name: name.split(".").pop() } : (schema ?? {});
  };
  const kinds = Object.entries(definitions).flatMap(([name, definition]) =>
    definition.properties?.metadata && !name.endsWith("List")
      ? (definition["x-kubernetes-group-version-kind"] ?? []).map(({ group, version, kind }) => ({
          apiVersion: group ? `${group}/${version}` : version,
          kind,
          schema: definitionOf({ $ref: name }),
        }))
      : [],
  );
  return { kinds, definitionOf };
}
