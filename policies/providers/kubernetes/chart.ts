import { textOf } from "../../model/value";
import type { Release } from "./cluster-wide";

/** A path may differ between machines, and an archive's name holds its version. */
export const chartName = ({ inputs }: Release): string | undefined =>
  textOf(inputs.chart)
    ?.replace(/\/+$/, "")
    .replace(/^.*[\\/]|-v?\d[^/]*\.tgz$/g, "");
