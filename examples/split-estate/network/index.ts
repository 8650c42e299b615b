import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

const zones: string[] = new pulumi.Config().requireObject("zones");

const vpcId = new aws.ec2.Vpc("main", { cidrBlock: "10.0.0.0/16", enableDnsHostnames: true }).id;

function subnetsBehind(table: aws.ec2.RouteTable, name: string, first: number): aws.ec2.Subnet[] {
  return zones.map((availabilityZone, at) => {
    const cidrBlock = `10.0.${first + at}.0/24`;
    const subnet = new aws.ec2.Subnet(`${name}-${at}`, { vpcId, availabilityZone, cidrBlock });
    new aws.ec2.RouteTableAssociation(`${name}-${at}`, { subnetId: subnet.id, routeTableId: table.id });
    return subnet;
  });
}

const publicTable = new aws.ec2.RouteTable("public", { vpcId });
new aws.ec2.Route("internet", {
  routeTableId: publicTable.id,
  destinationCidrBlock: "0.0.0.0/0",
  gatewayId: new aws.ec2.InternetGateway("main", { vpcId }).id,
});

const nat = new aws.ec2.NatGateway("main", {
  subnetId: subnetsBehind(publicTable, "public", 0)[0].id,
  allocationId: new aws.ec2.Eip("nat", { domain: "vpc" }).id,
});

const privateTable = new aws.ec2.RouteTable("private", { vpcId });
const out = { routeTableId: privateTable.id, natGatewayId: nat.id };
new aws.ec2.Route("out", { ...out, destinationCidrBlock: "0.0.0.0/0" });

export const subnetIds: pulumi.Output<string>[] = subnetsBehind(privateTable, "private", 10).map(
  ({ id }) => id,
);
