# Prints what the stand-in for AWS holds, as AWS's own SDK reads it. It runs in moto's environment.
import json

import boto3

iam, ec2, kms, scaling = (boto3.client(name) for name in ("iam", "ec2", "kms", "autoscaling"))


def every(client, call, key, **args):
    return [item for page in client.get_paginator(call).paginate(**args) for item in page[key]]


templates = every(ec2, "describe_launch_templates", "LaunchTemplates", MaxResults=200)
live = {
    "roles": every(iam, "get_account_authorization_details", "RoleDetailList", Filter=["Role"]),
    "profiles": every(iam, "list_instance_profiles", "InstanceProfiles"),
    "issuers": [
        {**iam.get_open_id_connect_provider(OpenIDConnectProviderArn=each["Arn"]), **each}
        for each in iam.list_open_id_connect_providers()["OpenIDConnectProviderList"]
    ],
    "keys": [kms.describe_key(KeyId=each["KeyId"])["KeyMetadata"] for each in every(kms, "list_keys", "Keys")],
    "groups": every(scaling, "describe_auto_scaling_groups", "AutoScalingGroups"),
    "templates": [
        ec2.describe_launch_template_versions(LaunchTemplateId=each["LaunchTemplateId"])["LaunchTemplateVersions"][-1]
        for each in templates
    ],
    "vpcs": every(ec2, "describe_vpcs", "Vpcs"),
    "addresses": ec2.describe_addresses()["Addresses"],
    "subnets": every(ec2, "describe_subnets", "Subnets"),
    "tables": every(ec2, "describe_route_tables", "RouteTables"),
    "nats": every(ec2, "describe_nat_gateways", "NatGateways"),
    "gateways": every(ec2, "describe_internet_gateways", "InternetGateways"),
    "firewalls": every(ec2, "describe_security_groups", "SecurityGroups"),
}
print(json.dumps(live, default=str))
