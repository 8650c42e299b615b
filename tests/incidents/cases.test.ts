import test from "ava";
import { resource, testCases, warns } from "../support/replay";
import { only, says } from "../support/says";

const subnet = (tags) => resource("aws:ec2/subnet:Subnet", "subnet-1", { vpcId: "vpc-1", tags });
const association = resource("aws:ec2/routeTableAssociation:RouteTableAssociation", "private", {
  subnetId: "subnet-1",
  routeTableId: "rtb-1",
});
const marked = subnet({ "kubernetes.io/role/internal-elb": "1" });
const plain = subnet({ team: "data" });

testCases(test, "cluster-stays-reachable", [
  [
    "incident: a network stack drops the associations of a cluster's subnets",
    [marked, association],
    [marked],
    warns(only(says("route", '"private"'))),
  ],
  ["the same, on a subnet that no tag marks", [plain, association], [plain], false],
  ["the subnet goes too", [marked, association], [], warns(says("subnet"))],
]);
