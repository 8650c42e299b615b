import test from "ava";
import { testGuides } from "../support/guides";
import { testScenarios } from "../support/run-scenario";
import { clusterTierFor, quickTier } from "../support/tiers";
import { oldCli } from "../support/toolchain";

const standIns = quickTier(oldCli);
testScenarios(test, { real: clusterTierFor(test, oldCli), standIns }, ({ onOldCli }) => onOldCli);
testGuides(test, standIns);
