import test from "ava";
import { testGuides } from "../support/guides";
import { clusterTierFor } from "../support/tiers";

testGuides(test, clusterTierFor(test));
