import test from "ava";
import { testScenarios } from "../support/scenario";
import { standInTier } from "../support/tiers";

testScenarios(test, standInTier(), "stand-ins");
