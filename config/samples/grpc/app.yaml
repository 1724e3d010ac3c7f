# A gRPC server that serves TLS itself: the Gateway API's echo server, in its gRPC mode.
# The Secret rpc-tls is yours to make, with a certificate for rpc.internal.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rpc
spec:
  selector:
    matchLabels:
      app: rpc
  template:
    metadata:
      labels:
        app: rpc
    spec:
      containers:
        - name: echo
          image: registry.k8s.io/gateway-api/conformance/echo-basic:v0.2.0
          env:
            - name: GRPC_ECHO_SERVER
              value: "1"
            - name: TLS_SERVER_CERT
              value: /tls/tls.crt
            - name: TLS_SERVER_PRIV_KEY
              value: /tls/tls.key
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          ports:
            - name: grpc
              containerPort: 8443
          volumeMounts:
            - name: tls
              mountPath: /tls
      volumes:
        - name: tls
          secret:
            secretName: rpc-tls
---
apiVersion: v1
kind: Service
metadata:
  name: rpc
spec:
  selector:
    app: rpc
  ports:
    - port: 443
      targetPort: grpc
