# A Deployment that can be updated with no failed request.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      app: shop
  template:
    metadata:
      labels:
        app: shop
    spec:
      # A new Pod is not Ready, and so no old one stops, until the load balancer finds it healthy.
      readinessGates:
        - conditionType: oke-gateway-api.jenyay.io/load-balancer-ready
      # The preStop delay counts towards this.
      terminationGracePeriodSeconds: 120
      containers:
        - name: echo
          # The server must keep idle connections open for 310 s, since OCI reuses them for 300 s.
          image: registry.k8s.io/gateway-api/conformance/echo-basic:v0.2.0
          env:
            - name: HTTP_PORT
              value: "8080"
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          ports:
            - name: http
              containerPort: 8080
          lifecycle:
            # An old Pod must serve until OCI stops sending to it. This is enough for two ports.
            preStop:
              sleep:
                seconds: 90
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  selector:
    app: shop
  ports:
    - name: http
      port: 80
      targetPort: http
