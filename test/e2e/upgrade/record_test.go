package upgrade

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"troupe/test/e2e/support/recording"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// record has the controller serve every site and an instance, and saves what it has stored and programmed.
func record(t *testing.T, folder string) {
	home := system(t)
	const oldControllers = "../takeover/testdata/radio"
	forEachReplica(home.Fixture, home.Sandbox.StopReplica)
	radio := recording.Replay(t, oldControllers)
	forEachReplica(home.Fixture, home.Sandbox.StartReplica)
	recordSite(radio, radio.Parse(radio.Read(oldControllers, "objects.yaml")), folder)

	for _, name := range []string{"store", "depot", "arcade"} {
		s := recording.NewSite(t, name)
		recordSite(s, applySite(s), folder)
	}
	save(home, folder, "proxy.yaml", proxyRecording{
		Addresses:    proxyAddresses(home.Fixture),
		Certificates: certificatesIn(Get(home.Fixture, kube.Secrets, control.Fallback).Data),
	})
	recordInstance(home, folder)
}

func applySite(s *recording.Site) []*unstructured.Unstructured {
	manifests := s.Read("testdata/sites", s.Namespace+".yaml")
	if strings.Contains(manifests, "LOAD_BALANCER_ID") {
		manifests = strings.ReplaceAll(manifests, "LOAD_BALANCER_ID", s.CreateLoadBalancer())
	}
	objects := s.Parse(manifests)
	s.StartWorkloads(objects)
	for _, object := range objects {
		if !recording.IsWorkload(object) {
			s.Restore(object)
		}
	}
	return objects
}

func recordSite(s *recording.Site, objects []*unstructured.Unstructured, folder string) {
	awaitProgrammed(s)
	awaitRest(s, 5*time.Second)
	s.Use(recordOf(s)["id"].(string))
	s.Expect(sites[s.Namespace])

	var stored []any
	for _, object := range objects {
		stored = append(stored, asStored(s, object))
	}
	_, loadBalancer, err := s.Sandbox.Call(http.MethodGet, s.API, nil)
	s.Must(err)
	save(s, filepath.Join(folder, s.Namespace), "objects.yaml", stored...)
	save(s, filepath.Join(folder, s.Namespace), "load-balancer.yaml", recording.Decode[recording.Fields](s, loadBalancer))
}

// asStored leaves out what the API server will assign again. It keeps the UID where an annotation refers to it.
func asStored(s *recording.Site, applied *unstructured.Unstructured) recording.Fields {
	now := s.Current(applied)
	if recording.IsWorkload(applied) {
		if address, isPod, _ := unstructured.NestedString(now.Object, "status", "podIP"); isPod {
			applied.Object["status"] = recording.Fields{"podIP": address}
		}
		return applied.Object
	}
	for _, field := range []string{"managedFields", "resourceVersion", "creationTimestamp", "generation"} {
		unstructured.RemoveNestedField(now.Object, "metadata", field)
	}
	if !strings.Contains(s.Encode(now.GetAnnotations()), string(now.GetUID())) {
		now.SetUID("")
	}
	return now.Object
}

func certificatesIn(data map[string][]byte) map[string]string {
	return map[string]string{"ca.crt": string(data["ca.crt"]), "tls.crt": string(data["tls.crt"])}
}

func save(s *recording.Site, folder, file string, documents ...any) {
	var texts []string
	for _, document := range documents {
		text, err := yaml.Marshal(document)
		s.Must(err)
		texts = append(texts, string(text))
	}
	s.Must(os.MkdirAll(folder, 0o755))
	s.Must(os.WriteFile(filepath.Join(folder, file), []byte(strings.Join(texts, "---\n")), 0o644))
}
