name: apps
runtime: nodejs
description: A Helm release on the cluster of the cluster stack
