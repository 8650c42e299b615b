# moto, with the managed policies that are newer than its own list. Each is a copy of an older one: only its ARN matters.
import json
import sys

from moto.iam import models
from moto.server import main

policies = json.loads(models.aws_managed_policies_data)
policies["AmazonEBSCSIDriverEKSClusterScopedPolicy"] = {**policies["AmazonEBSCSIDriverPolicy"], "Path": "/"}
models.aws_managed_policies_data = json.dumps(policies)

main(sys.argv[1:])
