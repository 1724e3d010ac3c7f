package operations

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/oci"
	. "troupe/test/sandbox/sandboxtest"
)

type logEntry map[string]any

func (e logEntry) text(key string) string {
	text, _ := e[key].(string)
	return text
}

// jsonLog requires that every line is an object with a time, a level and a message.
func jsonLog(c *Controller) (entries []logEntry) {
	c.Helper()
	for _, line := range c.LogLines() {
		var entry logEntry
		notJSON := json.Unmarshal([]byte(line), &entry)
		_, notATime := time.Parse(time.RFC3339, entry.text("time"))
		hasLevel := slices.Contains([]string{"debug", "info", "warning", "error"}, entry.text("level"))
		c.Must(Expect(notJSON == nil && notATime == nil && hasLevel && entry.text("message") != "", "a malformed line: %s", line))
		entries = append(entries, entry)
	}
	return entries
}

func TestJSONLogNamesTheActorTheObjectAndTheRequest(t *testing.T) {
	const awkward = "a \"quoted\" \\ complaint\nof two lines"
	s, c := WithOwnController(t)
	c.Set("log-format", "json")
	c.Set("log-level", "debug")
	c.Start()
	g := s.MarkedGateway(oci.Fault{Status: http.StatusBadRequest, Message: awkward})
	status := g.Await("Programmed=False", "complaint").Message

	s.Eventually(func() error {
		return Expect(slices.ContainsFunc(jsonLog(c), func(entry logEntry) bool {
			requestID := entry.text("requestId")
			return strings.Contains(entry.text("message"), awkward) && entry.text("actor") != "" &&
				strings.Contains(entry.text("object"), s.Namespace+"/web") && requestID != "" && strings.Contains(status, requestID)
		}), "no line has OCI's message, an actor, the Gateway, and the request id of %q", status)
	})
}

func TestRepeatedEventRaisesItsCount(t *testing.T) {
	s := Shared(t)
	s.Deploy("shop")
	s.ProgrammedGateway()
	for count := range int32(3) {
		s.ApplyRoute("shop", Rules(Rule(Prefix("/shop"), "absent"))).Await("ResolvedRefs=False")
		s.Eventually(func() error { return Equal("counts of the warnings", warningCounts(s, "absent"), []int32{count + 1}) })
		s.RouteTo("shop").Await("ResolvedRefs=True")
	}
}

func warningCounts(s *Scenario, messagePart string) (counts []int32) {
	for _, event := range List(s.Fixture, kube.Events, "") {
		if event.Type == corev1.EventTypeWarning && strings.Contains(event.Message, messagePart) {
			counts = append(counts, event.Count)
		}
	}
	return counts
}

func TestWrongSettingStopsStartUpAndIsNamed(t *testing.T) {
	s, c := WithOwnController(t)
	goodEnv := slices.Clip(c.Env)
	expectRefusal := func(named string, flags ...string) {
		s.Helper()
		s.Must(os.RemoveAll(c.Logs.Path(c.Name)))
		c.Launch(flags...)
		s.Eventually(func() error { return Expect(c.Process.HasExited(), "it runs with a wrong %s", named) })
		s.Must(Equal("exit status for "+named, c.Process.Wait(), 2))
		s.Must(Contains(strings.ReplaceAll(strings.ToLower(c.Log()), "_", "-"), named))
		c.Env = goodEnv
	}
	for setting, value := range map[string]string{
		"controller-name": "no-path",
		"drift-interval":  "soon",
		"log-format":      "xml",
		"log-level":       "loud",
		"metrics-address": "nowhere",
		"namespaces":      "Not/A/Name",
		"oci-auth":        "password",
		"renew-deadline":  "1h",
		"threads":         "-1",
	} {
		expectRefusal(setting, "--"+setting+"="+value)
		c.Set(setting, value)
		expectRefusal(setting)
	}
	expectRefusal("no-such-flag", "--no-such-flag=1")

	file := filepath.Join(s.TempDir(), "settings.yaml")
	for _, setting := range []string{"threads", "no-such-key"} {
		s.Must(os.WriteFile(file, []byte(setting+": plenty\n"), 0o600))
		expectRefusal(setting, "--config", file)
	}
	s.Must(Equal("requests to Kubernetes", len(c.APIServer.Reads())+len(c.APIServer.Writes()), 0))
}

func TestOnlyTheChosenNamespacesAreWatched(t *testing.T) {
	s, c := WithOwnController(t)
	chosen, ignored := s.Neighbour(), s.Neighbour()
	for _, other := range []*Scenario{chosen, ignored} {
		other.Class, other.ControllerName = s.Class, s.ControllerName
	}
	unserved := ignored.ApplyGateway("unserved")
	c.Set("namespaces", chosen.Namespace)
	c.Start()

	chosen.ServingGateway("shop")
	s.ProgrammedGateway() // The controller's own namespace is added.
	s.Must(Equal("finalizers outside them", unserved.Object().Finalizers, nil))
	s.Must(Expect(!c.APIServer.HasSent("unserved"), "the controller was sent a Gateway from outside its namespaces"))
	allowed := regexp.MustCompile(fmt.Sprintf(`/customresourcedefinitions$|/gatewayclasses|/namespaces$|/nodes$|/namespaces/(%s|%s)/`, s.Namespace, chosen.Namespace))
	for _, read := range c.APIServer.Reads() {
		s.Must(Expect(allowed.MatchString(read.Path), "the controller read %s", read.Path))
	}
}

func TestUnreferencedConfigMapsDataIsNeverFetched(t *testing.T) {
	s, c := WithOwnController(t)
	s.ApplyConfigMap("listed", "{text: private-when-listed}")
	c.Start()
	s.ApplyConfigMap("watched", "{text: private-when-watched}")
	s.ApplyConfigMap("referenced", `{freeformTags: "team: needed-data"}`)
	s.ProgrammedGateway(WithConfigMap("referenced"))

	s.Must(Expect(c.APIServer.HasSent("needed-data"), "the record lacks even the referenced ConfigMap's data"))
	s.Must(Expect(!c.APIServer.HasSent("private-when"), "an unreferenced ConfigMap's data was fetched"))
}
