import test from "ava";
import { testCloud } from "../support/cloud/suite";
import { oldCli } from "../support/toolchain";

testCloud(test, oldCli);
