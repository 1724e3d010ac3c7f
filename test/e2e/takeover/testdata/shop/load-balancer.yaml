backendSets:
  edge-default:
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 80, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: edge-default
    policy: ROUND_ROBIN
  shop-admin-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.9, name: '10.244.0.9:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: shop-admin-8080
    policy: ROUND_ROBIN
  shop-beta-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.6, name: '10.244.0.6:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: shop-beta-8080
    policy: ROUND_ROBIN
  shop-cart-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.3, name: '10.244.0.3:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: shop-cart-8080
    policy: ROUND_ROBIN
  shop-front-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.2, name: '10.244.0.2:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: shop-front-8080
    policy: ROUND_ROBIN
  shop-images-80:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.13, name: '10.244.0.13:80', offline: false, port: 80, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 80, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: shop-images-80
    policy: ROUND_ROBIN
  shop-login-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.5, name: '10.244.0.5:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: shop-login-8080
    policy: ROUND_ROBIN
  shop-mobile-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.7, name: '10.244.0.7:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: shop-mobile-8080
    policy: ROUND_ROBIN
  shop-partners-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.8, name: '10.244.0.8:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: shop-partners-8080
    policy: ROUND_ROBIN
  shop-payments-8443:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.12, name: '10.244.0.12:8443', offline: false, port: 8443, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8443, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: shop-payments-8443
    policy: ROUND_ROBIN
    sslConfiguration:
      cipherSuiteName: oci-default-ssl-cipher-suite-v1
      hasSessionResumption: false
      protocols: [TLSv1.2]
      serverOrderPreference: ENABLED
      trustedCertificateAuthorityIds: [ocid1.cabundle.oc1.emu-1.aaaaaaaa2lglfqdkaxoqf64rsrsv3dv2gmhoijc7krpcvvip2pp2a5a3nm7c]
      verifyDepth: 3
      verifyPeerCertificate: true
  shop-recommendationsa9616d6f8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.11, name: '10.244.0.11:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: shop-recommendationsa9616d6f8080
    policy: ROUND_ROBIN
  shop-retired-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.14, name: '10.244.0.14:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: shop-retired-8080
    policy: ROUND_ROBIN
  shop-search-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.4, name: '10.244.0.4:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: shop-search-8080
    policy: ROUND_ROBIN
  shop-status-8080:
    backends:
    - {backup: false, drain: false, ipAddress: 10.244.0.10, name: '10.244.0.10:8080', offline: false, port: 8080, weight: 1}
    healthChecker: {intervalInMillis: 10000, isDynamicBackendWeightEnabled: false, isForcePlainText: false, port: 8080, protocol: TCP,
      responseBodyRegex: .*, retries: 3, returnCode: 200, timeoutInMillis: 3000}
    name: shop-status-8080
    policy: ROUND_ROBIN
certificates:
  shop-site-rev-308: {certificateName: shop-site-rev-308, publicCertificate: CERTIFICATE}
compartmentId: ocid1.compartment.oc1..sandbox
definedTags:
  Oracle-Tags: {CreatedBy: console, CreatedOn: '2026-12-25T19:45:08Z'}
displayName: shop
id: ocid1.loadbalancer.oc1.emu-1.aaaaaaaad3mure3upa6ealo3frinitkduwf2twsqam5z6arkghyxxxem3r5l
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
  https:
    connectionConfiguration: {idleTimeout: 60}
    defaultBackendSetName: edge-default
    name: https
    port: 443
    protocol: HTTP
    routingPolicyName: https_policy
    sslConfiguration:
      certificateName: shop-site-rev-308
      cipherSuiteName: oci-default-ssl-cipher-suite-v1
      hasSessionResumption: false
      protocols: [TLSv1.2]
      serverOrderPreference: ENABLED
      verifyDepth: 1
      verifyPeerCertificate: false
  https-admin:
    connectionConfiguration: {idleTimeout: 60}
    defaultBackendSetName: edge-default
    name: https-admin
    port: 8443
    protocol: HTTP
    routingPolicyName: p_e3216b6c35366a4a_https_admin_p
    sslConfiguration:
      certificateName: shop-site-rev-308
      cipherSuiteName: oci-tls-12-13-wider-ssl-cipher-suite-v1
      hasSessionResumption: false
      protocols: [TLSv1.2, TLSv1.3]
      serverOrderPreference: ENABLED
      verifyDepth: 1
      verifyPeerCertificate: false
routingPolicies:
  http_policy:
    conditionLanguageVersion: V1
    name: http_policy
    rules:
    - actions:
      - {backendSetName: shop-search-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(all(http.request.headers[(i 'host')] eq (i 'shop.example.com'), http.request.url.path sw '/search'),
        all(http.request.headers[(i 'host')] eq (i 'www.example.com'), http.request.url.path sw '/search'))
      name: p0000_2715821c_shop_search
    - actions:
      - {backendSetName: shop-recommendationsa9616d6f8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/advice')
      name: p0000_5fcbb19469c88cng_customers
    - actions:
      - {backendSetName: shop-images-80, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/images')
      name: p0000_73fae7d1_shop_images
    - actions:
      - {backendSetName: shop-cart-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/cart')
      name: p0000_83bf827d_shop_cart
    - actions:
      - {backendSetName: shop-status-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path eq '/status')
      name: p0000_e8e53ca7_shop_status
    - actions:
      - {backendSetName: shop-beta-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(all(http.request.url.path sw '/', http.request.headers[(i 'x-channel')] eq (i 'beta')))
      name: p0000_f16fb6e0_shop_store_beta
    - actions:
      - {backendSetName: shop-mobile-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(all(http.request.url.path sw '/', http.request.headers[(i 'x-client')][0] sw (i 'mobile-')))
      name: p0001_8c71f5f6_shop_store
    - actions:
      - {backendSetName: shop-login-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path eq '/login', http.request.url.path eq '/logout')
      name: p0001_d7991008_shop_cart_session
    - actions:
      - {backendSetName: shop-partners-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(all(http.request.url.path sw '/', http.request.headers[(i 'x-origin')][0] ew (i '.partner.test')))
      name: p0002_a5b94104_shop_store
    - actions:
      - {backendSetName: shop-front-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/')
      name: p0003_0bd1d095_shop_store
    - actions:
      - {backendSetName: edge-default, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/')
      name: default_catch_all
  https_policy:
    conditionLanguageVersion: V1
    name: https_policy
    rules:
    - actions:
      - {backendSetName: shop-search-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(all(http.request.headers[(i 'host')] eq (i 'shop.example.com'), http.request.url.path sw '/search'),
        all(http.request.headers[(i 'host')] eq (i 'www.example.com'), http.request.url.path sw '/search'))
      name: p0000_2715821c_shop_search
    - actions:
      - {backendSetName: shop-recommendationsa9616d6f8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/advice')
      name: p0000_5fcbb19469c88cng_customers
    - actions:
      - {backendSetName: shop-payments-8443, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/pay')
      name: p0000_6e9da647_shop_payments
    - actions:
      - {backendSetName: shop-cart-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/cart')
      name: p0000_83bf827d_shop_cart
    - actions:
      - {backendSetName: shop-status-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path eq '/status')
      name: p0000_e8e53ca7_shop_status
    - actions:
      - {backendSetName: shop-beta-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(all(http.request.url.path sw '/', http.request.headers[(i 'x-channel')] eq (i 'beta')))
      name: p0000_f16fb6e0_shop_store_beta
    - actions:
      - {backendSetName: shop-mobile-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(all(http.request.url.path sw '/', http.request.headers[(i 'x-client')][0] sw (i 'mobile-')))
      name: p0001_8c71f5f6_shop_store
    - actions:
      - {backendSetName: shop-login-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path eq '/login', http.request.url.path eq '/logout')
      name: p0001_d7991008_shop_cart_session
    - actions:
      - {backendSetName: shop-partners-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(all(http.request.url.path sw '/', http.request.headers[(i 'x-origin')][0] ew (i '.partner.test')))
      name: p0002_a5b94104_shop_store
    - actions:
      - {backendSetName: shop-front-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/')
      name: p0003_0bd1d095_shop_store
    - actions:
      - {backendSetName: edge-default, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/')
      name: default_catch_all
  p_e3216b6c35366a4a_https_admin_p:
    conditionLanguageVersion: V1
    name: p_e3216b6c35366a4a_https_admin_p
    rules:
    - actions:
      - {backendSetName: shop-admin-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/admin')
      name: p0000_55403166_shop_admin
    - actions:
      - {backendSetName: shop-status-8080, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path eq '/status')
      name: p0000_e8e53ca7_shop_status
    - actions:
      - {backendSetName: edge-default, name: FORWARD_TO_BACKENDSET}
      condition: any(http.request.url.path sw '/')
      name: default_catch_all
shapeDetails: {maximumBandwidthInMbps: 100, minimumBandwidthInMbps: 10}
shapeName: flexible
subnetIds: [ocid1.subnet.oc1.emu-1.sandbox]
timeCreated: '2026-12-25T19:45:08.862Z'
