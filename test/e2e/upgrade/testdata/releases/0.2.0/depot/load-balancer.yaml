backendSets:
  troupe_default:
    backendMaxConnections: null
    backends: []
    healthChecker:
      defaultWeight: null
      intervalInMillis: 10000
      isDynamicBackendWeightEnabled: false
      isForcePlainText: false
      port: 0
      protocol: TCP
      responseBodyRegex: .*
      retries: 3
      returnCode: 200
      timeoutInMillis: 3000
      urlPath: null
    lbCookieSessionPersistenceConfiguration: null
    name: troupe_default
    policy: ROUND_ROBIN
    sessionPersistenceConfiguration: null
    sslConfiguration: null
  troupe_stock_hqnfhf5t4jwf:
    backendMaxConnections: null
    backends:
    - backup: false
      drain: false
      ipAddress: 10.244.0.8
      maxConnections: null
      name: 10.244.0.8:8080
      offline: false
      port: 8080
      weight: 1
    healthChecker:
      defaultWeight: null
      intervalInMillis: 10000
      isDynamicBackendWeightEnabled: false
      isForcePlainText: false
      port: 0
      protocol: TCP
      responseBodyRegex: .*
      retries: 3
      returnCode: 200
      timeoutInMillis: 3000
      urlPath: null
    lbCookieSessionPersistenceConfiguration: null
    name: troupe_stock_hqnfhf5t4jwf
    policy: ROUND_ROBIN
    sessionPersistenceConfiguration: null
    sslConfiguration: null
certificates: {}
compartmentId: ocid1.compartment.oc1..sandbox
definedTags:
  Oracle-Tags:
    CreatedBy: console
    CreatedOn: "2026-12-30T07:29:54Z"
displayName: depot
freeformTags: {}
hostnames: {}
id: ocid1.loadbalancer.oc1.emu-1.aaaaaaaauj7wtr2q3pbpqxxoarspmvsom3vtlyz6ee275nfxjcbgm3lj7dc7
ipAddresses:
- ipAddress: 203.0.113.3
  isPublic: true
  reservedIp: null
ipMode: IPV4
isDeleteProtectionEnabled: false
isPrivate: false
isRequestIdEnabled: false
lifecycleState: ACTIVE
listeners:
  troupe_http_80:
    connectionConfiguration:
      backendTcpProxyProtocolVersion: null
      idleTimeout: 120
    defaultBackendSetName: troupe_default
    hostnameNames: null
    name: troupe_http_80
    pathRouteSetName: null
    port: 80
    protocol: HTTP
    routingPolicyName: troupe_http_80
    ruleSetNames: []
    sslConfiguration: null
networkSecurityGroupIds: []
pathRouteSets: {}
requestIdHeader: null
reservedIpAddresses: []
routingPolicies:
  troupe_http_80:
    conditionLanguageVersion: V1
    name: troupe_http_80
    rules:
    - actions:
      - backendSetName: troupe_stock_hqnfhf5t4jwf
        name: FORWARD_TO_BACKENDSET
      condition: any(http.request.url.path eq '/stock', http.request.url.path sw '/stock/')
      name: r_xuukg335off7_0_stock
ruleSets: {}
securityAttributes: {}
shapeDetails:
  maximumBandwidthInMbps: 200
  minimumBandwidthInMbps: 20
shapeName: flexible
sslCipherSuites: {}
subnetIds:
- ocid1.subnet.oc1.emu-1.sandbox
systemTags: {}
timeCreated: "2026-12-30T07:29:54.035Z"
