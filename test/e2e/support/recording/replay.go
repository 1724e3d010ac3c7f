// Package recording brings back to life what an earlier controller left in the API server and the emulator.
//
// A recording is a folder with objects.yaml and load-balancer.yaml, named after its namespace. It holds no key.
package recording

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"troupe/test/sandbox/cluster"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// Fields is a JSON object.
type Fields = map[string]any

// Site is a recording that has been replayed.
type Site struct {
	*Fixture
	// API is the load balancer's path at the sandbox, and Address its public address.
	ID, API, Address string
	// Recorded is the load balancer as the earlier controller left it.
	Recorded LoadBalancer
	// Objects are the Gateway, its routes and their policies.
	Objects []*unstructured.Unstructured
	// substitutes holds pairs: a recorded text, and what stands for it in this run.
	substitutes []string
}

const oldConfigCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gateway-configs.oke-gateway-api.gemyago.github.io}
spec:
  group: oke-gateway-api.gemyago.github.io
  names: {kind: GatewayConfig, plural: gateway-configs}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`

// NewSite has a namespace, and nothing in it yet.
func NewSite(t *testing.T, namespace string) *Site {
	s := &Site{Fixture: New(t)}
	s.Namespace = namespace
	return s
}

// Replay restores a recording, with this run's Pod addresses, keys, UIDs and OCIDs. The substitutes are
// further pairs of a recorded text and its replacement.
func Replay(t *testing.T, folder string, substitutes ...string) *Site {
	s := NewSite(t, filepath.Base(folder))
	s.substitutes = substitutes
	s.Must(cluster.InstallCRDs(s.Ctx, s.Kube, s.Parse(oldConfigCRD)))
	objects := s.Parse(s.Read(folder, "objects.yaml"))

	s.StartWorkloads(objects)
	for _, object := range objects {
		s.learnSubstitutes(object)
	}
	s.restoreLoadBalancer(s.Read(folder, "load-balancer.yaml"))
	for _, object := range objects {
		if !IsWorkload(object) {
			s.Restore(object)
		}
	}
	s.Cleanup(s.forget)
	return s
}

// Read returns a file of a recording.
func (s *Site) Read(folder, file string) string {
	text, err := os.ReadFile(filepath.Join(folder, file))
	s.Must(err)
	return string(text)
}

// Parse splits a YAML stream into objects.
func (s *Site) Parse(manifests string) []*unstructured.Unstructured {
	objects, err := kube.Parse(manifests)
	s.Must(err)
	return objects
}

// IsWorkload reports whether the object is of the core API, which no controller under test writes.
func IsWorkload(object *unstructured.Unstructured) bool { return object.GetAPIVersion() == "v1" }

// StartWorkloads applies the workloads among the objects, and waits until every Service has its endpoint.
func (s *Site) StartWorkloads(objects []*unstructured.Unstructured) {
	for _, object := range objects {
		if IsWorkload(object) {
			s.applyWorkload(object)
		}
	}
	for _, object := range objects {
		if object.GetKind() == "Service" {
			s.In(object.GetNamespace()).AwaitEndpoints(object.GetName(), 1)
		}
	}
}

func (s *Site) applyWorkload(recorded *unstructured.Unstructured) {
	object, own := recorded.DeepCopy(), Fetch(s.Fixture, testIdentity)
	delete(object.Object, "status")
	switch object.GetKind() {
	case "Secret":
		object.Object["stringData"] = Fields{"tls.crt": own.certificatePEM, "tls.key": own.keyPEM}
	case "ConfigMap":
		object.Object["data"] = Fields{"ca.crt": own.certificatePEM}
	}
	// A new namespace takes no Pod until it has its ServiceAccount.
	s.Eventually(func() error { return s.Kube.ApplyObject(s.Ctx, "", object) })
}

// learnSubstitutes notes a Pod's new address. An object that was recorded with its UID is created now, bare, to
// learn the new one.
func (s *Site) learnSubstitutes(recorded *unstructured.Unstructured) {
	if address, found, _ := unstructured.NestedString(recorded.Object, "status", "podIP"); found {
		s.substituteAddress(address, Get(s.In(recorded.GetNamespace()), kube.Pods, recorded.GetName()).Status.PodIP)
	}
	if recorded.GetUID() != "" {
		s.Substitute(string(recorded.GetUID()), s.CreateBare(recorded))
	}
}

// CreateBare creates an object with only its name and spec, and returns its UID.
func (s *Site) CreateBare(recorded *unstructured.Unstructured) string {
	bare := &unstructured.Unstructured{Object: Fields{"spec": recorded.Object["spec"]}}
	bare.SetGroupVersionKind(recorded.GroupVersionKind())
	bare.SetNamespace(recorded.GetNamespace())
	bare.SetName(recorded.GetName())
	s.Must(s.Kube.ApplyObject(s.Ctx, "", bare))
	return string(s.Current(recorded).GetUID())
}

// Substitute has what is restored from now on say one text in place of another.
func (s *Site) Substitute(recorded, current string) {
	s.substitutes = append(s.substitutes, recorded, current)
}

// AddressSubstitutes matches an address only as a whole JSON string, since one may be the start of another.
func AddressSubstitutes(recorded, current string) []string {
	return []string{fmt.Sprintf("%q", recorded), fmt.Sprintf("%q", current)}
}

func (s *Site) substituteAddress(recorded, current string) {
	s.substitutes = append(s.substitutes, AddressSubstitutes(recorded, current)...)
}

// Updated encodes a recorded value as JSON, with this run's substitutes.
func (s *Site) Updated(recorded any) string {
	return strings.NewReplacer(s.substitutes...).Replace(s.Encode(recorded))
}

// In is the fixture for another namespace.
func (s *Site) In(namespace string) *Fixture {
	other := *s.Fixture
	other.Namespace = namespace
	return &other
}

var observedGeneration = regexp.MustCompile(`"observedGeneration":\d+`)

// Restore applies a recorded object, and its status.
func (s *Site) Restore(recorded *unstructured.Unstructured) {
	object := s.Parse(observedGeneration.ReplaceAllString(s.Updated(recorded), `"observedGeneration":1`))[0]
	status := object.Object["status"]
	delete(object.Object, "status")
	s.Must(s.Kube.ApplyObject(s.Ctx, "", object))
	if status != nil {
		s.Must(KindOf[Fields](s, object).Patch(s.Ctx, object.GetName(), s.Encode(Fields{"status": status}), "status"))
	}
	if strings.HasPrefix(object.GetAPIVersion(), "gateway.networking.k8s.io/") && object.GetKind() != "GatewayClass" {
		s.Objects = append(s.Objects, object)
	}
}

// KindOf selects the objects of the same kind and namespace, decoded as T.
func KindOf[T any](s *Site, object *unstructured.Unstructured) kube.Objects[T] {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	resource.Resource = strings.Replace(resource.Resource, "gatewaies", "gateways", 1)
	if resource.Group == "oke-gateway-api.gemyago.github.io" {
		resource.Resource = "gateway-configs"
	}
	return kube.ObjectsOf[T](s.Kube, resource, object.GetNamespace())
}

// Current reads an object as it is now.
func (s *Site) Current(object *unstructured.Unstructured) *unstructured.Unstructured {
	s.Helper()
	found, err := KindOf[unstructured.Unstructured](s, object).Get(s.Ctx, object.GetName())
	s.Must(err)
	return found
}

// forget leaves nothing for the next test's controller to work on.
func (s *Site) forget() {
	for _, object := range s.Objects {
		_ = KindOf[Fields](s, object).Patch(s.Ctx, object.GetName(), "metadata: {finalizers: null}")
		_ = KindOf[Fields](s, object).Delete(s.Ctx, object.GetName())
	}
	_ = kube.Namespaces.In(s.Kube, "").Delete(s.Ctx, s.Namespace)
}

// Encode gives a value as JSON.
func (s *Site) Encode(value any) string {
	s.Helper()
	text, err := json.Marshal(value)
	s.Must(err)
	return string(text)
}

// Decode reads JSON.
func Decode[T any](s *Site, text []byte) (value T) {
	s.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		s.Fatalf("%v in: %.2000s", err, text)
	}
	return value
}
