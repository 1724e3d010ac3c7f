backendSets:
  edge-default:
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 80, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: edge-default
    policy: ROUND_ROBIN
  wiki-drafts-8080:
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: wiki-drafts-8080
    policy: ROUND_ROBIN
  wiki-history-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.19, name: '10.244.0.19:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: wiki-history-8080
    policy: ROUND_ROBIN
  wiki-pages-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.18, name: '10.244.0.18:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: wiki-pages-8080
    policy: ROUND_ROBIN
compartmentId: ocid1.compartment.oc1..sandbox
definedTags:
  Oracle-Tags: {CreatedBy: console, CreatedOn: '2026-12-25T19:45:08Z'}
displayName: wiki
id: ocid1.loadbalancer.oc1.emu-1.aaaaaaaa6c7t6cf2zhilvq7alnedenca56bfdf7hgh4od2t6jj5ivnc4ggzp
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
routingPolicies:
  http_policy:
    conditionLanguageVersion: V1
    name: http_policy
    rules:
    - actions:
      - {backendSetName: wiki-pages-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/pages')
      name: p0000_363a698a_wiki_pages
    - actions:
      - {backendSetName: wiki-history-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/history')
      name: p0000_f86b8383_wiki_rewritten
    - actions:
      - {backendSetName: edge-default, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/')
      name: default_catch_all
shapeDetails: {maximumBandwidthInMbps: 100, minimumBandwidthInMbps: 10}
shapeName: flexible
subnetIds: [ocid1.subnet.oc1.emu-1.sandbox]
timeCreated: '2026-12-25T19:45:08.882Z'
