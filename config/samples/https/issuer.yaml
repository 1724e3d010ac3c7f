# Needs cert-manager, with its Gateway API support on. See docs/https.md.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: letsencrypt
spec:
  acme:
    # Browsers do not trust the staging server. Once it works, take out "-staging".
    server: https://acme-staging-v02.api.letsencrypt.org/directory
    privateKeySecretRef:
      name: letsencrypt-account
    solvers:
      - http01:
          gatewayHTTPRoute:
            parentRefs:
              - name: secure
                sectionName: http
