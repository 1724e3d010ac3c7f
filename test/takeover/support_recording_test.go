package takeover

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"troupe/test/sandbox/cluster"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/pki"
	. "troupe/test/sandbox/sandboxtest"
)

// site is a recording, brought back to life in the namespace of its name.
type site struct {
	*Fixture
	// api is the load balancer's path at the sandbox, and address its public address.
	id, api, address string
	// recorded is the load balancer as the old controller left it.
	recorded loadBalancer
	objects  []*unstructured.Unstructured
}

type fields = map[string]any

// loadBalancer is what both kinds of load balancer share. Its children are by name.
type loadBalancer struct {
	ID, DisplayName, CompartmentID, LifecycleState                  string
	Listeners, BackendSets, RoutingPolicies, Certificates, RuleSets map[string]fields
	IPAddresses                                                     []struct {
		IPAddress string
		IsPublic  bool
	}
}

const oldConfigCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gateway-configs.` + oldGroup + `}
spec:
  group: ` + oldGroup + `
  names: {kind: GatewayConfig, plural: gateway-configs}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`

// identity is a certificate that is its own authority, for the listeners and the Pods alike.
type identity struct {
	certificatePEM, keyPEM string
	trust                  *tls.Config
}

// It is RSA because the old controller leaves OCI's default cipher suite, which serves nothing else.
var testIdentity = sync.OnceValues(func() (identity, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return identity{}, err
	}
	self := &x509.Certificate{
		DNSNames: []string{"*.example.com"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
		IsCA: true, BasicConstraintsValid: true,
	}
	self.Subject.CommonName = "example.com"
	signed, err := x509.CreateCertificate(rand.Reader, self, self, key.Public(), key)
	trust := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "api.example.com"}
	trust.RootCAs.AppendCertsFromPEM(pki.CertificatePEM(signed))
	return identity{string(pki.CertificatePEM(signed)), string(pki.KeyPEM(key)), trust}, err
})

// replay restores a recording, with this run's Pod addresses, keys and OCIDs.
func replay(t *testing.T, name string) *site {
	s := &site{Fixture: New(t)}
	s.Namespace = name
	s.Must(cluster.InstallCRDs(s.Ctx, s.Kube, s.parse(oldConfigCRD)))
	objects, cloud := s.parse(s.read("objects.yaml")), s.read("load-balancer.yaml")

	for _, object := range objects {
		if !isGatewayObject(object) {
			s.restoreWorkload(object)
		}
	}
	s.Must(yaml.Unmarshal([]byte(s.withOwnCABundle(s.withOwnPods(cloud, objects))), &s.recorded))
	s.restoreLoadBalancer()
	for _, object := range objects {
		if isGatewayObject(object) {
			s.restoreWithStatus(object)
		}
	}
	s.Cleanup(s.forget)
	return s
}

func (s *site) read(file string) string {
	text, err := os.ReadFile(filepath.Join("testdata", s.Namespace, file))
	s.Must(err)
	return string(text)
}

func (s *site) parse(manifests string) []*unstructured.Unstructured {
	objects, err := kube.Parse(manifests)
	s.Must(err)
	return objects
}

func isGatewayObject(object *unstructured.Unstructured) bool { return object.GetAPIVersion() != "v1" }

func (s *site) restoreWorkload(recorded *unstructured.Unstructured) {
	object, own := recorded.DeepCopy(), Fetch(s.Fixture, testIdentity)
	delete(object.Object, "status")
	switch object.GetKind() {
	case "Secret":
		object.Object["stringData"] = fields{"tls.crt": own.certificatePEM, "tls.key": own.keyPEM}
	case "ConfigMap":
		object.Object["data"] = fields{"ca.crt": own.certificatePEM}
	}
	// A new namespace takes no Pod until it has its ServiceAccount.
	s.Eventually(func() error { return s.Kube.ApplyObject(s.Ctx, "", object) })
}

var podAddress = regexp.MustCompile(`10\.244\.\d+\.\d+`)

// withOwnPods waits until every Service has its endpoint, and replaces the recorded addresses.
func (s *site) withOwnPods(text string, objects []*unstructured.Unstructured) string {
	current := map[string]string{}
	for _, object := range objects {
		if object.GetKind() == "Service" {
			s.in(object.GetNamespace()).AwaitEndpoints(object.GetName(), 1)
		}
	}
	for _, object := range objects {
		if recorded, found, _ := unstructured.NestedString(object.Object, "status", "podIP"); found {
			current[recorded] = Get(s.in(object.GetNamespace()), kube.Pods, object.GetName()).Status.PodIP
		}
	}
	return podAddress.ReplaceAllStringFunc(text, func(recorded string) string { return current[recorded] })
}

func (s *site) in(namespace string) *Fixture {
	other := *s.Fixture
	other.Namespace = namespace
	return &other
}

var caBundleID = regexp.MustCompile(`ocid1\.cabundle[-\w.]+`)

func (s *site) withOwnCABundle(text string) string {
	id, err := s.Sandbox.AddCABundle(Fetch(s.Fixture, testIdentity).certificatePEM)
	s.Must(err)
	return caBundleID.ReplaceAllString(text, id)
}

func (s *site) restoreLoadBalancer() {
	for _, set := range s.recorded.BackendSets {
		delete(set, "name")
		backends, _ := set["backends"].([]any)
		for _, backend := range backends {
			delete(backend.(fields), "name")
		}
	}
	if strings.HasPrefix(s.recorded.ID, "ocid1.networkloadbalancer.") {
		s.restoreNetworkLoadBalancer()
	} else {
		s.restoreApplicationLoadBalancer()
	}
	for _, each := range s.loadBalancer().IPAddresses {
		if each.IsPublic {
			s.address = each.IPAddress
		}
	}
}

// A load balancer cannot be created with routing policies, nor with the listeners that name them.
func (s *site) restoreApplicationLoadBalancer() {
	own := Fetch(s.Fixture, testIdentity)
	for _, certificate := range s.recorded.Certificates {
		certificate["publicCertificate"], certificate["privateKey"] = own.certificatePEM, own.keyPEM
	}
	s.id = s.AtConsole(http.MethodPost, "/loadBalancers", s.encode(s.creation(
		fields{"backendSets": s.recorded.BackendSets, "certificates": s.recorded.Certificates},
		"subnetIds", "shapeName", "shapeDetails")))
	s.api = "/oci/api/20170115/loadBalancers/" + s.id
	for _, policy := range s.recorded.RoutingPolicies {
		s.AtConsole(http.MethodPost, "/loadBalancers/"+s.id+"/routingPolicies", s.encode(policy))
	}
	for _, listener := range s.recorded.Listeners {
		s.AtConsole(http.MethodPost, "/loadBalancers/"+s.id+"/listeners", s.encode(listener))
	}
}

func (s *site) restoreNetworkLoadBalancer() {
	const collection = "/oci/api/20200501/networkLoadBalancers"
	_, answer, err := s.Sandbox.Call(http.MethodPost, collection, s.creation(
		fields{"backendSets": s.recorded.BackendSets, "listeners": s.recorded.Listeners}, "subnetId", "isPrivate"))
	s.Must(err)
	s.id = decode[loadBalancer](s, answer).ID
	s.api = collection + "/" + s.id
	s.Eventually(func() error { return Equal("state", s.loadBalancer().LifecycleState, "ACTIVE") })
}

// creation adds the recorded load balancer's own settings to its children.
func (s *site) creation(children fields, settings ...string) fields {
	var recorded fields
	s.Must(yaml.Unmarshal([]byte(s.read("load-balancer.yaml")), &recorded))
	for _, name := range append(settings, "displayName", "compartmentId") {
		children[name] = recorded[name]
	}
	return children
}

var observedGeneration = regexp.MustCompile(`"observedGeneration":\d+`)

func (s *site) restoreWithStatus(recorded *unstructured.Unstructured) {
	text := strings.NewReplacer(s.recorded.ID, s.id).Replace(s.encode(recorded))
	for _, each := range s.recorded.IPAddresses {
		if each.IsPublic {
			text = strings.ReplaceAll(text, fmt.Sprintf("%q", each.IPAddress), fmt.Sprintf("%q", s.address))
		}
	}
	object := s.parse(observedGeneration.ReplaceAllString(text, `"observedGeneration":1`))[0]
	status := object.Object["status"]
	delete(object.Object, "status")
	s.Must(s.Kube.ApplyObject(s.Ctx, "", object))
	if status != nil {
		s.Must(s.kindOf(object).Patch(s.Ctx, object.GetName(), s.encode(fields{"status": status}), "status"))
	}
	if object.GetAPIVersion() == gatewayAPI && object.GetKind() != "GatewayClass" {
		s.objects = append(s.objects, object)
	}
}

// forget leaves nothing for the next test's controller to work on.
func (s *site) forget() {
	for _, object := range s.objects {
		_ = s.kindOf(object).Patch(s.Ctx, object.GetName(), "metadata: {finalizers: null}")
		_ = s.kindOf(object).Delete(s.Ctx, object.GetName())
	}
	_ = kube.Namespaces.In(s.Kube, "").Delete(s.Ctx, s.Namespace)
}

func (s *site) encode(value any) string {
	s.Helper()
	text, err := json.Marshal(value)
	s.Must(err)
	return string(text)
}

func decode[T any](s *site, text []byte) (value T) {
	s.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		s.Fatalf("%v in: %.2000s", err, text)
	}
	return value
}
