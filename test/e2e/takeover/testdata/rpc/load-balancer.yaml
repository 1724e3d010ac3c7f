backendSets:
  edge-default:
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 80, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: edge-default
    policy: ROUND_ROBIN
  rpc-orders-8443:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.21, name: '10.244.0.21:8443', offline: false, port: 8443, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8443, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: rpc-orders-8443
    policy: ROUND_ROBIN
    sslConfiguration:
      cipherSuiteName: oci-default-ssl-cipher-suite-v1
      hasSessionResumption: false
      protocols: [TLSv1.2]
      serverOrderPreference: ENABLED
      trustedCertificateAuthorityIds: [ocid1.cabundle.oc1.emu-1.aaaaaaaa4er2e3clr675hdmolihtdr6hbyfl5hyc6zeg7utyyopemgznz2xd]
      verifyDepth: 3
      verifyPeerCertificate: true
certificates:
  rpc-site-rev-481: {certificateName: rpc-site-rev-481, publicCertificate: CERTIFICATE}
compartmentId: ocid1.compartment.oc1..sandbox
definedTags:
  Oracle-Tags: {CreatedBy: console, CreatedOn: '2026-12-25T19:45:08Z'}
displayName: rpc
id: ocid1.loadbalancer.oc1.emu-1.aaaaaaaacgvnyh6w7rob3t2crqltckjb4dq6v3iri5bh7y72th6tvzyydrqz
ipAddresses:
- {ipAddress: 203.0.113.4, isPublic: true}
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
      certificateName: rpc-site-rev-481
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
      - {backendSetName: rpc-orders-8443, name: FORWARD_TO_BACKENDSET}
      condition: any(all(http.request.headers[(i 'host')] eq (i 'api.example.com'), http.request.headers[(i 'content-type')][0]
        eq (i 'application/grpc'), http.request.url.path sw '/gateway_api_conformance.echo_basic.grpcecho.GrpcEcho/'), all(http.request.headers[(i
        'host')] eq (i 'api.example.com'), http.request.headers[(i 'content-type')][0] sw (i 'application/grpc+'), http.request.url.path
        sw '/gateway_api_conformance.echo_basic.grpcecho.GrpcEcho/'), all(http.request.headers[(i 'host')] eq (i 'api.example.com'),
        http.request.headers[(i 'content-type')][0] sw (i 'application/grpc;'), http.request.url.path sw '/gateway_api_conformance.echo_basic.grpcecho.GrpcEcho/'))
      name: p0000_d07c9a1a_grpc_rpc_orders
    - actions:
      - {backendSetName: edge-default, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/')
      name: default_catch_all
shapeDetails: {maximumBandwidthInMbps: 100, minimumBandwidthInMbps: 10}
shapeName: flexible
subnetIds: [ocid1.subnet.oc1.emu-1.sandbox]
timeCreated: '2026-12-25T19:45:08.891Z'
