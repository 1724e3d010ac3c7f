// This names the Gateway API's previous release, whose CRDs a test installs. One module cannot require two releases.
module troupe/test/previous

go 1.27.0

require sigs.k8s.io/gateway-api v1.6.1
