import test from "ava";
import { testCloud } from "../support/cloud/suite";
import { currentCli } from "../support/toolchain";

testCloud(test, currentCli);
