backendSets:
  bs_arena_udp:
    areOperationallyActiveBackendsPreferred: false
    backends:
    - {ipAddress: 10.244.0.7, isBackup: false, isDrain: false, isOffline: false, name: '10.244.0.7:7777', port: 7777, weight: 1}
    healthChecker: {intervalInMillis: 10000, port: 9000, protocol: TCP, retries: 3, timeoutInMillis: 3000}
    ipVersion: IPV4
    isFailOpen: false
    isInstantFailoverEnabled: false
    isInstantFailoverTcpResetEnabled: true
    isPreserveSource: false
    name: bs_arena_udp
    policy: FIVE_TUPLE
  bs_lobby_tcp:
    areOperationallyActiveBackendsPreferred: false
    backends:
    - {ipAddress: 10.244.0.6, isBackup: false, isDrain: false, isOffline: false, name: '10.244.0.6:8080', port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, port: 0, protocol: TCP, retries: 3, timeoutInMillis: 3000}
    ipVersion: IPV4
    isFailOpen: false
    isInstantFailoverEnabled: false
    isInstantFailoverTcpResetEnabled: true
    isPreserveSource: false
    name: bs_lobby_tcp
    policy: FIVE_TUPLE
  bs_spare:
    areOperationallyActiveBackendsPreferred: false
    healthChecker: {intervalInMillis: 10000, port: 7002, protocol: TCP, retries: 3, timeoutInMillis: 3000}
    ipVersion: IPV4
    isFailOpen: false
    isInstantFailoverEnabled: false
    isInstantFailoverTcpResetEnabled: true
    isPreserveSource: false
    name: bs_spare
    policy: FIVE_TUPLE
compartmentId: ocid1.compartment.oc1..sandbox
definedTags:
  Oracle-Tags: {CreatedBy: console, CreatedOn: '2026-12-25T19:50:55Z'}
displayName: games
id: ocid1.networkloadbalancer.oc1.emu-1.aaaaaaaa2zfr2k53kwnnmzylflneqlcauen67ugvb2hdkfgwmnhiini4wtqs
ipAddresses:
- {ipAddress: 10.0.20.1, ipVersion: IPV4, isPublic: false}
- {ipAddress: 203.0.113.4, ipVersion: IPV4, isPublic: true}
isPreserveSourceDestination: false
isPrivate: false
isSymmetricHashEnabled: false
lifecycleState: ACTIVE
listeners:
  arena-udp: {defaultBackendSetName: bs_arena_udp, ipVersion: IPV4, isPpv2Enabled: false, name: arena-udp, port: 7001, protocol: UDP,
    udpIdleTimeout: 120}
  lobby-tcp: {defaultBackendSetName: bs_lobby_tcp, ipVersion: IPV4, isPpv2Enabled: false, name: lobby-tcp, port: 7000, protocol: TCP,
    tcpIdleTimeout: 360}
  spare: {defaultBackendSetName: bs_spare, ipVersion: IPV4, isPpv2Enabled: false, name: spare, port: 7002, protocol: TCP,
    tcpIdleTimeout: 360}
nlbIpVersion: IPV4
subnetId: ocid1.subnet.oc1.emu-1.sandbox
timeCreated: '2026-12-25T19:50:55.577Z'
timeUpdated: '2026-12-25T19:51:12.781Z'
