backendSets:
  blog-archive-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.16, name: '10.244.0.16:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: blog-archive-8080
    policy: ROUND_ROBIN
  blog-posts-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.15, name: '10.244.0.15:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: blog-posts-8080
    policy: ROUND_ROBIN
  edge-default:
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 80, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: edge-default
    policy: ROUND_ROBIN
  library-books-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.17, name: '10.244.0.17:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: library-books-8080
    policy: ROUND_ROBIN
compartmentId: ocid1.compartment.oc1..sandbox
definedTags:
  Oracle-Tags: {CreatedBy: console, CreatedOn: '2026-12-25T19:45:08Z'}
displayName: blog
id: ocid1.loadbalancer.oc1.emu-1.aaaaaaaall4lnuoubx56nuclm4jnmhv7rmwhp5s3d7v75cxkqgm756v2qyzm
ipAddresses:
- {ipAddress: 203.0.113.2, isPublic: true}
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
      - {backendSetName: library-books-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/loans')
      name: p0000_0f3f84b5_library_guest
    - actions:
      - {backendSetName: blog-archive-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/archive')
      name: p0000_b4d85d2b_blog_rewritten
    - actions:
      - {backendSetName: library-books-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/books')
      name: p0000_b8be0a5f_blog_borrowed
    - actions:
      - {backendSetName: blog-posts-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/posts')
      name: p0000_bad67b43_blog_posts
    - actions:
      - {backendSetName: edge-default, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/')
      name: default_catch_all
shapeDetails: {maximumBandwidthInMbps: 100, minimumBandwidthInMbps: 10}
shapeName: flexible
subnetIds: [ocid1.subnet.oc1.emu-1.sandbox]
timeCreated: '2026-12-25T19:45:08.876Z'
