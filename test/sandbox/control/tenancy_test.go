package control_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/health"
	"troupe/test/sandbox/oci/opposite"
	"troupe/test/sandbox/pki"
)

func newClient(t *testing.T) (control.Client, *oci.Emulator) {
	cloud := oci.New(oci.Options{PublicRange: netip.MustParsePrefix("127.78.0.0/30")})
	server := httptest.NewServer((&control.Server{Cloud: cloud}).Handler())
	t.Cleanup(cloud.Close)
	t.Cleanup(server.Close)
	return control.Client(server.URL), cloud
}

// wantError takes "" for no error.
func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if (err == nil) != (part == "") || (err != nil && !strings.Contains(err.Error(), part)) {
		t.Fatalf("got the error %v, want %q", err, part)
	}
}

func TestCertificatesService(t *testing.T) {
	client, cloud := newClient(t)
	authority := pki.NewAuthority("test")
	issue := func() (der []byte, certificate, key string) {
		pair := authority.Issue("a.test")
		return pair.Certificate[0], string(pki.CertificatePEM(pair.Certificate[0])), string(pki.KeyPEM(pair.PrivateKey))
	}
	_, first, firstKey := issue()
	secondDER, second, secondKey := issue()
	id, err := client.AddCertificate(first, firstKey)
	wantError(t, err, "")
	wantError(t, client.RotateCertificate(id, second, firstKey), "400 Bad Request: the private key")
	wantError(t, client.RotateCertificate("absent", second, secondKey), "404")
	wantError(t, client.RotateCertificate(id, second, secondKey), "")
	if !bytes.Equal(cloud.Certificates().KeyPair(id).Certificate[0], secondDER) {
		t.Error("the certificate was not rotated")
	}

	_, err = client.AddCABundle("text")
	wantError(t, err, "not valid PEM")
	_, err = client.AddCABundle(strings.Repeat(string(authority.PEM()), 200))
	wantError(t, err, "at most 51200")
	id, err = client.AddCABundle(string(authority.PEM()))
	wantError(t, err, "")
	if len(cloud.Certificates().CABundle(id)) != 1 {
		t.Errorf("%q names no CA bundle", id)
	}
	_, bundle, err := client.CallCertificatesAPI(http.MethodGet, "/caBundles/"+id, nil)
	wantError(t, err, "")
	if !bytes.Contains(bundle, []byte(`"lifecycleState":"ACTIVE"`)) {
		t.Errorf("the API shows the bundle as %s", bundle)
	}
}

const compartment = "ocid1.compartment.oc1..test"

func createWithHostnames(client control.Client, names ...string) error {
	type object = map[string]any
	hostnames := object{}
	for _, name := range names {
		hostnames[name] = object{"name": name, "hostname": "a.test"}
	}
	_, _, err := client.Call(http.MethodPost, "/oci/api/20170115/loadBalancers", object{
		"compartmentId": compartment, "displayName": "web", "subnetIds": []string{"ocid1.subnet.oc1..test"},
		"shapeName": "flexible", "shapeDetails": object{"minimumBandwidthInMbps": 10, "maximumBandwidthInMbps": 10},
		"hostnames": hostnames,
	})
	return err
}

func TestLimits(t *testing.T) {
	client, _ := newClient(t)
	wantError(t, client.SetLimits(compartment, oci.Limits{Hostnames: 1}), "")
	wantError(t, createWithHostnames(client, "a", "b"), "LimitExceeded")
	wantError(t, client.SetLimits(compartment, oci.Limits{}), "")
	wantError(t, createWithHostnames(client, "a", "b"), "")
	wantError(t, client.SetLimits(compartment, oci.Limits{Hostnames: 1}), "hostname limit")
	wantError(t, client.SetLimits(compartment, oci.Limits{Backends: -1}), "cannot be -1")
	wantError(t, client.SetLimits("", oci.Limits{}), "must be an OCID")
}

func TestRateLimit(t *testing.T) {
	client, _ := newClient(t)
	wantError(t, client.SetRateLimit(oci.RateLimit{PerSecond: 20, Burst: 20}), "")
	wantError(t, client.SetRateLimit(oci.RateLimit{Burst: -1}), "must not be negative")
}

func TestHealthTiming(t *testing.T) {
	client, _ := newClient(t)
	wantError(t, client.SetHealthTiming(health.Timing{ReportPeriod: 3 * time.Minute}), "")
	wantError(t, client.SetHealthTiming(health.Timing{FirstCheckDelay: -time.Second}), "must be durations")
	wantError(t, client.SetHealthTiming(health.Timing{MaxInterval: -time.Second}), "must be durations")
}

func TestOpposites(t *testing.T) {
	client, _ := newClient(t)
	known, err := client.Opposites()
	wantError(t, err, "")
	if len(known) != 16 || known[15] != (opposite.Switch{Name: "short-hostname-names", Row: 12}) {
		t.Errorf("the switches are %v", known)
	}
	wantError(t, client.SetOpposites(compartment, opposite.ShortHostnameNames, opposite.HTTP2Only), "")
	wantError(t, client.SetOpposites(compartment, "long-hostname-names"), `no opposite "long-hostname-names"`)
	wantError(t, client.SetOpposites("test"), "must be an OCID")
	wantError(t, createWithHostnames(client, "seventeen_letters"), "longer than 16")
	wantError(t, client.SetOpposites(""), "")
	wantError(t, createWithHostnames(client, "seventeen_letters"), "")
}
