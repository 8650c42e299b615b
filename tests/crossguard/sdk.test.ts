import * as sdk from "@pulumi/policy/deserialize";
import { asset } from "@pulumi/pulumi";
import test from "ava";
import { markedProps, patchDeserialiser } from "../../policies/crossguard/sdk-deserialiser";
import { SIGNATURE_KEY, SIGNATURES } from "../../policies/model/decode";

const struct = (value) => ({ toJavaScript: () => structuredClone(value) });
const EMPTY = { [SIGNATURE_KEY]: SIGNATURES.asset, text: "" };
const SECRET = { [SIGNATURE_KEY]: SIGNATURES.secret, value: "hush" };
const unmended = sdk.deserializeProperties;
patchDeserialiser();

test("the SDK still needs its mend: when this fails, that part of sdk-deserialiser.ts can go", (t) => {
  t.throws(() => unmended(struct({ code: EMPTY }), true), { message: /Invalid asset/ });
  t.deepEqual(unmended(struct({ password: SECRET }), false), { password: "hush" });
});

test("an empty asset reaches a policy as one, and goes back unchanged", async (t) => {
  const props = sdk.deserializeProperties(struct({ code: EMPTY, password: SECRET }), true);
  t.true(asset.Asset.isInstance(props.code));
  t.deepEqual(await sdk.serializeProperties(props), { code: EMPTY, password: SECRET });
});

test("a kind of value that the SDK does not know stops nothing", (t) => {
  t.deepEqual(sdk.deserializeProperties(struct({ a: { [SIGNATURE_KEY]: "later", b: 1 } }), false), {
    a: { b: 1 },
  });
});

test("the marks on secrets are there for the pack, and hidden from other policies", (t) => {
  const props = sdk.deserializeProperties(struct({ password: SECRET }), false);
  t.is(JSON.stringify(props), '{"password":"hush"}');
  t.deepEqual(markedProps(props), { password: SECRET });
});
