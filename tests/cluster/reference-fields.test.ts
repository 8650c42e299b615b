// Each field of the API server's own schema that names another object is followed, or excused here with a reason.
import test from "ava";
import { providers } from "../../policies/providers";
import { startApiServer } from "../support/cluster/api-server";
import { readSchema } from "../support/cluster/openapi";

/** The schema does not mark references. Kubernetes' conventions name them like this. */
const FIELD = /(?:Name|Names|Ref|Refs|Reference)$/;
const DEFINITION =
  /(?:Reference|KeySelector|EnvSource|ServiceBackend|(?:ConfigMap|Secret)(?:VolumeSource|Projection))$/;

const EXCUSED: Record<string, RegExp> = {};

function referencesIn(definitionOf, given, path, within = []): string[] {
  const schema = definitionOf(given.items ?? given);
  if (within.includes(schema.name)) return [];
  if (path.length > 1 && (FIELD.test(path.at(-1)) || DEFINITION.test(schema.name ?? "")))
    return [path.join(".")];
  return Object.entries(schema.properties ?? {})
    .filter(([key]) => key !== "metadata" && key !== "status")
    .flatMap(([key, inner]) =>
      referencesIn(definitionOf, inner, [...path, key], [...within, schema.name ?? []].flat()),
    );
}

test("every reference in the schema is followed or excused, and every excuse is needed", async (t) => {
  const api = await startApiServer({ withAllApis: true });
  t.teardown(() => api.stop());
  const { kinds, definitionOf } = await readSchema(api);
  const open = kinds.flatMap(({ apiVersion, kind, schema }) => {
    const token = `kubernetes:${apiVersion === "v1" ? "core/v1" : apiVersion}:${kind}`;
    const followed = Object.keys(providers.ofDeployed(token, "").links?.refers ?? {}).map(
      (path) => `${kind}.${path}`,
    );
    return referencesIn(definitionOf, schema, [kind]).filter((path) => !followed.includes(path));
  });
  const excuses = Object.entries(EXCUSED);
  t.deepEqual(
    [...new Set(open)].filter((path) => !excuses.some(([, fields]) => fields.test(path))),
    [],
  );
  t.deepEqual(
    excuses.filter(([, fields]) => !open.some((path) => fields.test(path))),
    [],
  );
});
