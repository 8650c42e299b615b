name: cluster
runtime: nodejs
description: An EKS cluster in the subnets of the network stack
