name: network
runtime: nodejs
description: A VPC whose private subnets reach out through a NAT gateway
