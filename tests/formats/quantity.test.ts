import test from "ava";
import { parseQuantity } from "../../policies/formats/quantity";

test("a quantity is read in each of its forms", (t) => {
  t.deepEqual(
    ["1Gi", "1024Mi", "1.5G", "1e3", "1E", "500m", 7, "1 Gi", "1GB", undefined].map(parseQuantity),
    [2 ** 30, 2 ** 30, 1.5e9, 1000, 1e18, 0.5, 7, undefined, undefined, undefined],
  );
});
