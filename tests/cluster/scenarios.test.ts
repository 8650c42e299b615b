import test from "ava";
import { testScenarios } from "../support/run-scenario";
import { clusterTierFor, quickTier } from "../support/tiers";
import { currentCli } from "../support/toolchain";

testScenarios(
  test,
  { real: clusterTierFor(test), standIns: quickTier(currentCli) },
  ({ onOldCli }) => onOldCli !== "only",
);
