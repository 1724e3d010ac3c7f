backendSets:
  edge-default:
    backendMaxConnections: null
    backends:
    - backup: false
      drain: false
      ipAddress: 10.244.0.3
      maxConnections: null
      name: 10.244.0.3:8443
      offline: false
      port: 8443
      weight: 1
    - backup: false
      drain: false
      ipAddress: 10.244.0.2
      maxConnections: null
      name: 10.244.0.2:8443
      offline: false
      port: 8443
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
    name: edge-default
    policy: ROUND_ROBIN
    sessionPersistenceConfiguration: null
    sslConfiguration:
      certificateIds: []
      certificateName: troupe_ca_cyg55ov5rv75
      cipherSuiteName: oci-default-http2-tls-12-13-ssl-cipher-suite-v1
      hasSessionResumption: false
      protocols:
      - TLSv1.2
      - TLSv1.3
      serverOrderPreference: ENABLED
      trustedCertificateAuthorityIds: []
      verifyDepth: 1
      verifyPeerCertificate: true
  radio-site-8080:
    backendMaxConnections: null
    backends:
    - backup: false
      drain: false
      ipAddress: 10.244.0.4
      maxConnections: null
      name: 10.244.0.4:8080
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
    name: radio-site-8080
    policy: ROUND_ROBIN
    sessionPersistenceConfiguration: null
    sslConfiguration: null
  radio-stream-live:
    backendMaxConnections: null
    backends:
    - backup: false
      drain: false
      ipAddress: 10.244.0.5
      maxConnections: null
      name: 10.244.0.5:8080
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
    name: radio-stream-live
    policy: ROUND_ROBIN
    sessionPersistenceConfiguration: null
    sslConfiguration: null
certificates:
  radio-site-rev-320:
    caCertificate: null
    certificateName: radio-site-rev-320
    publicCertificate: |
      -----BEGIN CERTIFICATE-----
      MIIDBjCCAe6gAwIBAgIUXmTC7pQIsojuWYOmLb74RiHeGagwDQYJKoZIhvcNAQEL
      BQAwFjEUMBIGA1UEAxMLZXhhbXBsZS5jb20wHhcNMjYxMjMwMDYyOTM0WhcNMjcx
      MjMwMDcyOTM0WjAWMRQwEgYDVQQDEwtleGFtcGxlLmNvbTCCASIwDQYJKoZIhvcN
      AQEBBQADggEPADCCAQoCggEBANeyo4luziiEhUladD8+V4ilRI0ls4LovBj1lAAZ
      yzFc+cBWEbIYUjM0Oxej3rpH7Q42aSleNEajWVTFvKfh1DD9YmQ48to6oypwqF+b
      bP7JY4Ugsb29xG8pVl2V1mtFsM6Va3kfVyWs7wp65aLdje/WDjvBbWK1TBb0Ix1M
      vP8Ge+rOavFyYa54DNZuA7cTzhp0+8rYCleJNXZfafk4XlIhFJezgH7lN0a+61fr
      GmX7te5clTyR7rmlathvtBU74eu5n0shDfk8mPJ/flqhKlc3Lj5SRPAERcasGHHm
      3DPcI6UMBTXarUg1ueW7ET0/pcvQQybXm3v1w3b3YSaaJesCAwEAAaNMMEowDwYD
      VR0TAQH/BAUwAwEB/zAdBgNVHQ4EFgQUin8Ivg+kB8siTNOlVqcc2/7CbIUwGAYD
      VR0RBBEwD4INKi5leGFtcGxlLmNvbTANBgkqhkiG9w0BAQsFAAOCAQEABOF+Gy/1
      9tv6+mseVL8HRcZzxGloh1X7wEUxOnrKW3upsY7RbRjp/EXZeUHb9Yg0OAaQxrGz
      8X/seZ+jdtB7yGwx4wiyX+ldJQCVsx7rpDkmPT5ivqSMLcMFdS82ECwy5gR8xPk+
      ifeYH01yYfbw0jAVs4/vwiLVGMr6+ZVolXfhzHXHB0JTNax5t0AfIZCv6ct8dn3v
      dWm1O3ZtNakJjekng8QBzoBX9LYWDvU03gze19UparAY9ppvMhiuLf/vK7tUaJVi
      CB2xW+q0XGAD9vJlSBeasq+f5Z0i+QGH4zqFEWLnrM0GqhSEZNYg6s+NLXctvNvh
      nvoryETYAASD2g==
      -----END CERTIFICATE-----
  troupe_ca_cyg55ov5rv75:
    caCertificate: |
      -----BEGIN CERTIFICATE-----
      MIIDFzCCAf+gAwIBAgIQX6wMUNccCtnlMQJJiYp9HzANBgkqhkiG9w0BAQsFADAk
      MSIwIAYDVQQDDBlUcm91cGUgZmFsbGJhY2sgYXV0aG9yaXR5MB4XDTI2MTIzMDA2
      MjkyOFoXDTQ2MTIyNTA3MjkyOFowJDEiMCAGA1UEAwwZVHJvdXBlIGZhbGxiYWNr
      IGF1dGhvcml0eTCCASIwDQYJKoZIhvcNAQEBBQADggEPADCCAQoCggEBALcpqEox
      MB1dfniocJN5gYiZe5TBTNRHDCIY8kYLxyQGN7vPntjdn5Bsa8WUon0vW9wd51vQ
      bNW9FikS8R64+P9RW1P98EbqruEhX3IP9eoFGVFCUNCNzEw7FDGpwI+mFEES0/0B
      zSywO5JdVjj3gnqcZGYwrXZ1oB2Mwvn299nSCbrU1/x0P9byriiXe3kXUsEMNH0V
      u63/xX4GHVhALXSIqZhKfFqG3LJ81klPsL8353vqhSohB8ZvqoRQKfeVmsGhVT0t
      imwPjhzPyvIlOrZ/YcZkDMblYOluGRKD7snQGUKZqQZWhAlQcrHacqTADIL/UPm/
      jw0vC5OsB9nDId8CAwEAAaNFMEMwHQYDVR0OBBYEFE124KFtsA+X6Jgj9UxDbCWD
      1uF9MA4GA1UdDwEB/wQEAwICBDASBgNVHRMBAf8ECDAGAQH/AgEAMA0GCSqGSIb3
      DQEBCwUAA4IBAQBtT2I7/iAm3b1YSDC/Q7eMxDmSVD5pssKT9Ud+cN6nAp+2s0QK
      6wMHxlXdaePETKsLjAlZIChE7ZGEQbuRaidTlfV+BzKHX1f93MSWn68C5fTlAZe5
      Go0MzZAjeusUFZODxW7prFPGOEV/wGv4WoMNeoGi4Q1Wn9RW/duB9mfgu+mM2Hj6
      WPgKRFfkJW5jUl2VAkHamCdeUEIqwBH+5VdRHogaCcdg8H9/zXu68CuvPhuM3J5r
      Uiy2Xd40wS0ULALCVmDAOQYrcRVron+esCxWcE0BUw1yFtobg9uYxNt6vQ9/GW0I
      s8hQLF2W9ciOiA8ubRw5BGLNIrMj3cZRBkHm
      -----END CERTIFICATE-----
    certificateName: troupe_ca_cyg55ov5rv75
    publicCertificate: null
compartmentId: ocid1.compartment.oc1..sandbox
definedTags:
  Oracle-Tags:
    CreatedBy: console
    CreatedOn: "2026-12-30T07:29:34Z"
displayName: radio
freeformTags: {}
hostnames: {}
id: ocid1.loadbalancer.oc1.emu-1.aaaaaaaamdveaxzia7pna7oma77o4fhktognilsyn3o2r622ypfcffcfspls
ipAddresses:
- ipAddress: 203.0.113.1
  isPublic: true
  reservedIp: null
ipMode: IPV4
isDeleteProtectionEnabled: false
isPrivate: false
isRequestIdEnabled: false
lifecycleState: ACTIVE
listeners:
  http:
    connectionConfiguration:
      backendTcpProxyProtocolVersion: null
      idleTimeout: 60
    defaultBackendSetName: edge-default
    hostnameNames: null
    name: http
    pathRouteSetName: null
    port: 80
    protocol: HTTP
    routingPolicyName: http_policy
    ruleSetNames:
    - troupe_http_80
    sslConfiguration: null
  live:
    connectionConfiguration:
      backendTcpProxyProtocolVersion: null
      idleTimeout: 300
    defaultBackendSetName: radio-stream-live
    hostnameNames: null
    name: live
    pathRouteSetName: null
    port: 443
    protocol: TCP
    routingPolicyName: null
    ruleSetNames: []
    sslConfiguration:
      certificateIds: []
      certificateName: radio-site-rev-320
      cipherSuiteName: oci-default-http2-tls-12-13-ssl-cipher-suite-v1
      hasSessionResumption: false
      protocols:
      - TLSv1.2
      - TLSv1.3
      serverOrderPreference: ENABLED
      trustedCertificateAuthorityIds: []
      verifyDepth: 1
      verifyPeerCertificate: false
networkSecurityGroupIds: []
pathRouteSets: {}
requestIdHeader: null
reservedIpAddresses: []
routingPolicies:
  http_policy:
    conditionLanguageVersion: V1
    name: http_policy
    rules:
    - actions:
      - backendSetName: radio-site-8080
        name: FORWARD_TO_BACKENDSET
      condition: all(http.request.url.path sw '/')
      name: r_5qvz2pgpqpg7_0_site
ruleSets:
  troupe_http_80:
    items:
    - action: ADD_HTTP_REQUEST_HEADER
      header: X-Troupe-Listener
      value: ocid1.loadbalancer.oc1.emu-1.aaaaaaaamdveaxzia7pna7oma77o4fhktognilsyn3o2r622ypfcffcfspls:80
    name: troupe_http_80
securityAttributes: {}
shapeDetails:
  maximumBandwidthInMbps: 100
  minimumBandwidthInMbps: 10
shapeName: flexible
sslCipherSuites: {}
subnetIds:
- ocid1.subnet.oc1.emu-1.sandbox
systemTags: {}
timeCreated: "2026-12-30T07:29:34.416Z"
