# A gRPC server that serves TLS itself. The variables are those of the sandbox's echo server;
# on a real cluster, name your own image and settings.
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
          image: echo
          env:
            - name: GRPC_ECHO_SERVER
              value: "1"
            - name: TLS_SERVER_CERT
              value: /tls/tls.crt
            - name: TLS_SERVER_PRIV_KEY
              value: /tls/tls.key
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
