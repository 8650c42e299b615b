import test from "ava";
import { testScenarios } from "../support/scenario";
import { clusterTierFor } from "../support/tiers";

testScenarios(test, clusterTierFor(test), "cluster");
