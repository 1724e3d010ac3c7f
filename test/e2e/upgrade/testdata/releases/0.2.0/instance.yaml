apiVersion: compute.cloud.com/v1
kind: Ec2Instance
metadata:
  annotations:
    compute.cloud.com/launch: '{"uid":"2d978512-4146-4754-914b-91721b748197","number":0,"open":true,"spec":{"region":"us-east-1","instanceType":"t3.micro","amiId":"ami-12c6146b","tags":{"team":"store"},"requireIMDSv2":true}}'
  finalizers:
  - ec2instance.compute.cloud.com
  name: web
  namespace: troupe-system
  uid: 2d978512-4146-4754-914b-91721b748197
spec:
  amiId: ami-12c6146b
  deletionPolicy: Delete
  instanceType: t3.micro
  region: us-east-1
  replacementPolicy: Never
  requireIMDSv2: true
  tags:
    team: store
status:
  conditions:
  - lastTransitionTime: "2026-12-30T07:30:09Z"
    message: instance i-cacd33c17ebeabef6 is running
    observedGeneration: 1
    reason: Running
    status: "True"
    type: Ready
  instanceId: i-cacd33c17ebeabef6
  launchTime: "2026-12-30T07:30:08Z"
  observedGeneration: 1
  privateDNS: ip-10-230-2-119.ec2.internal
  privateIP: 10.230.2.119
  publicDNS: ec2-54-214-207-23.compute-1.amazonaws.com
  publicIP: 54.214.207.23
  state: running
---
team: store
troupe-launch: 2d978512-4146-4754-914b-91721b748197-0
troupe-object: troupe-system/web
troupe-owner-uid: 2d978512-4146-4754-914b-91721b748197
