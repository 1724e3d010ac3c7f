# Sends GET /old/... to the Service as /new/.... OCI can neither match a method nor rewrite a path,
# so the fallback proxy serves this rule. It needs the Gateway and the Service of the folder above.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: rewrite
spec:
  parentRefs:
    - name: web
  rules:
    - matches:
        - method: GET
          path:
            type: PathPrefix
            value: /old
      filters:
        - type: URLRewrite
          urlRewrite:
            path:
              type: ReplacePrefixMatch
              replacePrefixMatch: /new
      backendRefs:
        - name: echo
          port: 80
