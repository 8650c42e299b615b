import { free, leftSealed } from "../model/field";
import { resourceType } from "../model/resource-type";

const setting = leftSealed(free());

export const LocalCommand = resourceType({
  noun: "command",
  tokens: { "command:local:Command": {} },
  inputs: { create: setting, update: setting, delete: setting, environment: setting },
  outputs: {},
});
