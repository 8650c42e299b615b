import test from "ava";
import fc from "fast-check";
import { Struct } from "google-protobuf/google/protobuf/struct_pb";
import { decodeStructsDirectly } from "../../policies/crossguard/sdk-struct";

test("a Struct reads as google-protobuf reads it, key order included", (t) => {
  const samples = [
    { "": "", long: "é".repeat(70_000), nested: [[], {}, [null, -0.5, false, { "": [] }]] },
    ...fc.sample(fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: "grapheme" })), {
      seed: 1,
      numRuns: 300,
    }),
  ].map((sample) => Struct.fromJavaScript(sample as any).serializeBinary());
  // Go writes entries in any order. Two messages, one after the other, are one message with the entries of both.
  samples.push(
    Buffer.concat([{ b: 1 }, { a: 2 }].map((each) => Struct.fromJavaScript(each).serializeBinary())),
  );
  const read = () => samples.map((bytes) => JSON.stringify(Struct.deserializeBinary(bytes).toJavaScript()));
  const expected = read();
  decodeStructsDirectly();
  t.true(Object.hasOwn(Struct.deserializeBinary(samples[0]), "toJavaScript"));
  t.deepEqual(read(), expected);
});

test("a key named __proto__ is a key", (t) => {
  decodeStructsDirectly();
  const bytes = Buffer.from(Struct.fromJavaScript({ aaaaaaaaa: { a: 1 } }).serializeBinary());
  bytes.write("__proto__", bytes.indexOf("aaaaaaaaa"));
  t.is(JSON.stringify(Struct.deserializeBinary(bytes).toJavaScript()), '{"__proto__":{"a":1}}');
});
