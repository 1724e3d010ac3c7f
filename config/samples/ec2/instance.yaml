# On AWS, name an image of your region: this one is known only to the sandbox.
apiVersion: compute.cloud.com/v1
kind: Ec2Instance
metadata:
  name: web
spec:
  region: us-east-1
  instanceType: t3.micro
  amiId: ami-12c6146b
  tags:
    Name: web
  storage:
    rootVolume: {size: 30, type: gp3, encrypted: true}
