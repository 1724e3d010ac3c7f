backendSets:
  bs_plain:
    areOperationallyActiveBackendsPreferred: false
    backends:
    - {ipAddress: 10.244.0.8, isBackup: false, isDrain: false, isOffline: false, name: '10.244.0.8:8080', port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, port: 0, protocol: TCP, retries: 3, timeoutInMillis: 3000}
    ipVersion: IPV4
    isFailOpen: false
    isInstantFailoverEnabled: false
    isInstantFailoverTcpResetEnabled: true
    isPreserveSource: false
    name: bs_plain
    policy: FIVE_TUPLE
compartmentId: ocid1.compartment.oc1..sandbox
definedTags:
  Oracle-Tags: {CreatedBy: console, CreatedOn: '2026-12-25T19:50:55Z'}
displayName: vault
id: ocid1.networkloadbalancer.oc1.emu-1.aaaaaaaaqoydmwfrb476y77bgf3tpbp5gls7aongbebhozyveijnbdhguhqz
ipAddresses:
- {ipAddress: 10.0.20.2, ipVersion: IPV4, isPublic: false}
- {ipAddress: 203.0.113.5, ipVersion: IPV4, isPublic: true}
isPreserveSourceDestination: false
isPrivate: false
isSymmetricHashEnabled: false
lifecycleState: ACTIVE
listeners:
  plain: {defaultBackendSetName: bs_plain, ipVersion: IPV4, isPpv2Enabled: false, name: plain, port: 80, protocol: TCP, tcpIdleTimeout: 360}
nlbIpVersion: IPV4
subnetId: ocid1.subnet.oc1.emu-1.sandbox
timeCreated: '2026-12-25T19:50:55.581Z'
timeUpdated: '2026-12-25T19:51:13.005Z'
