backendSets:
  edge-default:
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 80, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: edge-default
    policy: ROUND_ROBIN
  mixed-orders-3000:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.23, name: '10.244.0.23:3000', offline: false, port: 3000, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 3000, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: mixed-orders-3000
    policy: ROUND_ROBIN
  mixed-site-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.22, name: '10.244.0.22:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: mixed-site-8080
    policy: ROUND_ROBIN
certificates:
  mixed-site-rev-493: {certificateName: mixed-site-rev-493, publicCertificate: CERTIFICATE}
compartmentId: ocid1.compartment.oc1..sandbox
definedTags:
  Oracle-Tags: {CreatedBy: console, CreatedOn: '2026-12-25T19:45:08Z'}
displayName: mixed
id: ocid1.loadbalancer.oc1.emu-1.aaaaaaaa2ioojmh37z4l26rts7awfk35x3orslsztpxakh5r742romvzhtab
ipAddresses:
- {ipAddress: 203.0.113.5, isPublic: true}
ipMode: IPV4
isDeleteProtectionEnabled: false
isPrivate: false
isRequestIdEnabled: false
lifecycleState: ACTIVE
listeners:
  https:
    connectionConfiguration: {idleTimeout: 60}
    defaultBackendSetName: edge-default
    name: https
    port: 443
    protocol: HTTP2
    routingPolicyName: https_policy
    sslConfiguration:
      certificateName: mixed-site-rev-493
      cipherSuiteName: oci-default-http2-ssl-cipher-suite-v1
      hasSessionResumption: false
      protocols: [TLSv1.2]
      serverOrderPreference: ENABLED
      verifyDepth: 1
      verifyPeerCertificate: false
routingPolicies:
  https_policy:
    conditionLanguageVersion: V1
    name: https_policy
    rules:
    - actions:
      - {backendSetName: mixed-orders-3000, name: FORWARD_TO_BACKENDSET}
      condition: any(all(http.request.headers[(i 'host')] eq (i 'api.example.com'), http.request.headers[(i 'content-type')][0]
        eq (i 'application/grpc')), all(http.request.headers[(i 'host')] eq (i 'api.example.com'), http.request.headers[(i
        'content-type')][0] sw (i 'application/grpc+')), all(http.request.headers[(i 'host')] eq (i 'api.example.com'), http.request.headers[(i
        'content-type')][0] sw (i 'application/grpc;')))
      name: p0000_a670bdfa_grpc_mixed_orders
    - actions:
      - {backendSetName: mixed-site-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(all(http.request.headers[(i 'host')] eq (i 'api.example.com'), http.request.url.path sw '/'))
      name: p0000_ae99d044_mixed_site
    - actions:
      - {backendSetName: edge-default, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/')
      name: default_catch_all
shapeDetails: {maximumBandwidthInMbps: 100, minimumBandwidthInMbps: 10}
shapeName: flexible
subnetIds: [ocid1.subnet.oc1.emu-1.sandbox]
timeCreated: '2026-12-25T19:45:08.895Z'
