backendSets:
  edge-default:
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 80, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: edge-default
    policy: ROUND_ROBIN
  news-site-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.2, name: '10.244.0.2:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: news-site-8080
    policy: ROUND_ROBIN
compartmentId: ocid1.compartment.oc1..sandbox
definedTags:
  Oracle-Tags: {CreatedBy: console, CreatedOn: '2026-12-25T19:50:55Z'}
displayName: news
id: ocid1.loadbalancer.oc1.emu-1.aaaaaaaaxhmgo2zsy4jnlfmj7rtu7wheclso46tgrd67gzos3enadkdizicp
ipAddresses:
- {ipAddress: 203.0.113.1, isPublic: true}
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
routingPolicies:
  http_policy:
    conditionLanguageVersion: V1
    name: http_policy
    rules:
    - actions:
      - {backendSetName: news-site-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/today')
      name: p0000_e854e6d8_news_site
    - actions:
      - {backendSetName: edge-default, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/')
      name: default_catch_all
shapeDetails: {maximumBandwidthInMbps: 100, minimumBandwidthInMbps: 10}
shapeName: flexible
subnetIds: [ocid1.subnet.oc1.emu-1.sandbox]
timeCreated: '2026-12-25T19:50:55.524Z'
