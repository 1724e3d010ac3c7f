backendSets:
  troupe_port_7000:
    areOperationallyActiveBackendsPreferred: false
    backends:
    - ipAddress: 10.244.0.9
      isBackup: false
      isDrain: false
      isOffline: false
      name: 10.244.0.9:8080
      port: 8080
      targetId: null
      weight: 1
    healthChecker:
      dns: null
      intervalInMillis: 10000
      port: 0
      protocol: TCP
      requestData: null
      responseBodyRegex: null
      responseData: null
      retries: 3
      returnCode: null
      timeoutInMillis: 3000
      urlPath: null
    ipVersion: IPV4
    isFailOpen: false
    isInstantFailoverEnabled: false
    isInstantFailoverTcpResetEnabled: true
    isPreserveSource: false
    name: troupe_port_7000
    policy: FIVE_TUPLE
  troupe_port_7001:
    areOperationallyActiveBackendsPreferred: false
    backends:
    - ipAddress: 10.244.0.10
      isBackup: false
      isDrain: false
      isOffline: false
      name: 10.244.0.10:7777
      port: 7777
      targetId: null
      weight: 1
    healthChecker:
      dns: null
      intervalInMillis: 10000
      port: 0
      protocol: TCP
      requestData: null
      responseBodyRegex: null
      responseData: null
      retries: 3
      returnCode: null
      timeoutInMillis: 3000
      urlPath: null
    ipVersion: IPV4
    isFailOpen: true
    isInstantFailoverEnabled: false
    isInstantFailoverTcpResetEnabled: true
    isPreserveSource: false
    name: troupe_port_7001
    policy: FIVE_TUPLE
compartmentId: ocid1.compartment.oc1..sandbox
definedTags:
  Oracle-Tags:
    CreatedBy: troupe-1
    CreatedOn: "2026-12-30T07:30:01Z"
displayName: arcade-edge
freeformTags:
  troupe-gateway-uid: ab293cfe-1150-4b57-9c33-4466a3a22242
id: ocid1.networkloadbalancer.oc1.emu-1.aaaaaaaaqgqktjq2qqpandfpodnchkxwr5xprlx2k3o3sytbafd4jh2amijy
ipAddresses:
- ipAddress: 10.0.20.1
  ipVersion: IPV4
  isPublic: false
  reservedIp: null
- ipAddress: 203.0.113.4
  ipVersion: IPV4
  isPublic: true
  reservedIp: null
isPreserveSourceDestination: false
isPrivate: false
isSymmetricHashEnabled: false
lifecycleDetails: null
lifecycleState: ACTIVE
listeners:
  troupe_port_7000:
    defaultBackendSetName: troupe_port_7000
    ipVersion: IPV4
    isPpv2Enabled: false
    l3IpIdleTimeout: null
    name: troupe_port_7000
    port: 7000
    protocol: TCP
    tcpIdleTimeout: 360
    udpIdleTimeout: null
  troupe_port_7001:
    defaultBackendSetName: troupe_port_7001
    ipVersion: IPV4
    isPpv2Enabled: false
    l3IpIdleTimeout: null
    name: troupe_port_7001
    port: 7001
    protocol: UDP
    tcpIdleTimeout: null
    udpIdleTimeout: 120
networkSecurityGroupIds: []
nlbIpVersion: IPV4
securityAttributes: {}
subnetId: ocid1.subnet.oc1.emu-1.sandbox
systemTags: {}
timeCreated: "2026-12-30T07:30:01.744Z"
timeUpdated: "2026-12-30T07:30:03.43Z"
