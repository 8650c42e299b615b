# Prints whether the stand-in for AWS still knows each identifier. It runs in moto's environment.
import json
import sys

import boto3

LISTS = {
    "topic": ("sns", "list_topics", {}),
    "logs": ("logs", "describe_log_groups", {}),
    "images": ("ecr", "describe_repositories", {}),
    "certificate": ("acm", "list_certificates", {}),
    "files": ("efs", "describe_file_systems", {}),
    "addresses": ("wafv2", "list_ip_sets", {"Scope": "REGIONAL"}),
    "secret": ("secretsmanager", "list_secrets", {}),
}


def listing(kind):
    if kind == "table":
        client = boto3.client("dynamodb")
        return [client.describe_table(TableName=name) for name in client.list_tables()["TableNames"]]
    service, call, args = LISTS[kind]
    return getattr(boto3.client(service), call)(**args)


print(json.dumps([text in json.dumps(listing(kind), default=str) for kind, text in json.loads(sys.argv[1])]))
