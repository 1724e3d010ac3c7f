backendSets:
  edge-default:
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 80, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: edge-default
    policy: ROUND_ROBIN
  radio-site-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.4, name: '10.244.0.4:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: radio-site-8080
    policy: ROUND_ROBIN
  radio-stream-live:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.5, name: '10.244.0.5:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: radio-stream-live
    policy: ROUND_ROBIN
certificates:
  radio-site-rev-320: {certificateName: radio-site-rev-320, publicCertificate: CERTIFICATE}
compartmentId: ocid1.compartment.oc1..sandbox
definedTags:
  Oracle-Tags: {CreatedBy: console, CreatedOn: '2026-12-25T19:50:55Z'}
displayName: radio
id: ocid1.loadbalancer.oc1.emu-1.aaaaaaaabspn5b7ke57n6rx27r6j5gvls6vpxcrlazohchdmig5ehxpgy3kz
ipAddresses:
- {ipAddress: 203.0.113.3, isPublic: true}
ipMode: IPV4
isDeleteProtectionEnabled: false
isPrivate: false
isRequestIdEnabled: false
lifecycleState: ACTIVE
listeners:
  http:
    connectionConfiguration: {idleTimeout: 60}
    defaultBackendSetName: edge-default
    name: http
    port: 80
    protocol: HTTP
    routingPolicyName: http_policy
  live:
    connectionConfiguration: {idleTimeout: 300}
    defaultBackendSetName: radio-stream-live
    name: live
    port: 443
    protocol: TCP
    sslConfiguration:
      certificateName: radio-site-rev-320
      cipherSuiteName: oci-default-ssl-cipher-suite-v1
      hasSessionResumption: false
      protocols: [TLSv1.2]
      serverOrderPreference: ENABLED
      verifyDepth: 1
      verifyPeerCertificate: false
routingPolicies:
  http_policy:
    conditionLanguageVersion: V1
    name: http_policy
    rules:
    - actions:
      - {backendSetName: radio-site-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/')
      name: p0000_ec1acda8_radio_site
    - actions:
      - {backendSetName: edge-default, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/')
      name: default_catch_all
shapeDetails: {maximumBandwidthInMbps: 100, minimumBandwidthInMbps: 10}
shapeName: flexible
subnetIds: [ocid1.subnet.oc1.emu-1.sandbox]
timeCreated: '2026-12-25T19:50:55.57Z'
