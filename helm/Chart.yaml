apiVersion: v2
name: troupe
description: A Gateway API controller for Oracle Cloud load balancers, and an operator for EC2 instances
type: application
version: 0.2.0
appVersion: 0.2.0
