import { join } from "node:path";
import { mustRun } from "./process";
import { motoFolder } from "./toolchain";

const READ = `
import json, sys, xml.etree.ElementTree as tree
cases = tree.parse(sys.argv[1]).iter("testcase")
print(json.dumps([[case.get("classname"), case.get("name"), case[0].tag] for case in cases]))`;

/** Each case as `[suite, name, its element]`, as Python's strict XML parser reads it. */
export const casesIn = async (file) =>
  JSON.parse((await mustRun(join(await motoFolder(), "python"), ["-c", READ, file])).stdout);
