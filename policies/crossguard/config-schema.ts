import type { PolicyConfigSchema } from "@pulumi/policy";
import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { COMMON_KEYS, ownKeysOf } from "../report/config";
import type { Rule } from "../rule";

type Properties = PolicyConfigSchema["properties"];

/** The pack checks these itself, and its message says more than the engine's. */
const LEFT_TO_THE_PACK = ["trim", "non_empty", "check"];

const propertiesOf = (keys: v.ObjectEntries): Properties =>
  toJsonSchema(v.object(keys), { ignoreActions: LEFT_TO_THE_PACK }).properties as Properties;

let common: Properties | undefined;

export const configSchemaOf = (rule: Rule): PolicyConfigSchema => ({
  properties: { ...(common ??= propertiesOf(COMMON_KEYS)), ...propertiesOf(ownKeysOf(rule)) },
});
