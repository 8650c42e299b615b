import test from "ava";
import { testGuides } from "../support/guides";
import { standInTier } from "../support/tiers";

testGuides(test, standInTier());
