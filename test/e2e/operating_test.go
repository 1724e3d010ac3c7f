package e2e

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
func (c *controller) jsonLog() (entries []logEntry) {
	c.s.Helper()
	for _, line := range c.logLines() {
		var entry logEntry
		notJSON := json.Unmarshal([]byte(line), &entry)
		_, notATime := time.Parse(time.RFC3339, entry.text("time"))
		hasLevel := slices.Contains([]string{"debug", "info", "warning", "error"}, entry.text("level"))
		c.s.Must(Expect(notJSON == nil && notATime == nil && hasLevel && entry.text("message") != "", "a malformed line: %s", line))
		entries = append(entries, entry)
	}
	return entries
}

func TestJSONLogNamesTheActorTheObjectAndTheRequest(t *testing.T) {
	const awkward = "a \"quoted\" \\ complaint\nof two lines"
	s, c := withOwnController(t)
	c.set("log-format", "json")
	c.set("log-level", "debug")
	c.start()
	g := s.markedGateway(oci.Fault{Status: http.StatusBadRequest, Message: awkward})
	status := g.await("Programmed=False", "complaint").Message

	s.Eventually(func() error {
		return Expect(slices.ContainsFunc(c.jsonLog(), func(entry logEntry) bool {
			requestID := entry.text("requestId")
			return strings.Contains(entry.text("message"), awkward) && entry.text("actor") != "" &&
				strings.Contains(entry.text("object"), s.Namespace+"/web") && requestID != "" && strings.Contains(status, requestID)
		}), "no line has OCI's message, an actor, the Gateway, and the request id of %q", status)
	})
}

func TestRepeatedEventRaisesItsCount(t *testing.T) {
	s := shared(t)
	s.Deploy("shop")
	s.programmedGateway()
	for count := range int32(3) {
		s.applyRoute("shop", rules(rule(prefix("/shop"), "absent"))).await("ResolvedRefs=False")
		s.Eventually(func() error { return Equal("counts of the warnings", s.warningCounts("absent"), []int32{count + 1}) })
		s.routeTo("shop").await("ResolvedRefs=True")
	}
}

func (s *scenario) warningCounts(messagePart string) (counts []int32) {
	for _, event := range List(s.Fixture, kube.Events, "") {
		if event.Type == corev1.EventTypeWarning && strings.Contains(event.Message, messagePart) {
			counts = append(counts, event.Count)
		}
	}
	return counts
}

func TestWrongSettingStopsStartUpAndIsNamed(t *testing.T) {
	s, c := withOwnController(t)
	goodEnv := slices.Clip(c.env)
	expectRefusal := func(named string, flags ...string) {
		s.Helper()
		s.Must(os.RemoveAll(c.logs.Path(c.Name)))
		c.launch(flags...)
		s.Eventually(func() error { return Expect(c.process.HasExited(), "it runs with a wrong %s", named) })
		s.Must(Equal("exit status for "+named, c.process.Wait(), 2))
		s.Must(Contains(strings.ReplaceAll(strings.ToLower(c.log()), "_", "-"), named))
		c.env = goodEnv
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
		c.set(setting, value)
		expectRefusal(setting)
	}
	expectRefusal("no-such-flag", "--no-such-flag=1")

	file := filepath.Join(s.TempDir(), "settings.yaml")
	for _, setting := range []string{"threads", "no-such-key"} {
		s.Must(os.WriteFile(file, []byte(setting+": plenty\n"), 0o600))
		expectRefusal(setting, "--config", file)
	}
	s.Must(Equal("requests to Kubernetes", len(c.apiServer.Reads())+len(c.apiServer.Writes()), 0))
}

func TestOnlyTheChosenNamespacesAreWatched(t *testing.T) {
	s, c := withOwnController(t)
	chosen, ignored := s.neighbour(), s.neighbour()
	for _, other := range []*scenario{chosen, ignored} {
		other.class, other.controllerName = s.class, s.controllerName
	}
	unserved := ignored.applyGateway("unserved")
	c.set("namespaces", chosen.Namespace)
	c.start()

	chosen.servingGateway("shop")
	s.programmedGateway() // The controller's own namespace is added.
	s.Must(Equal("finalizers outside them", unserved.object().Finalizers, nil))
	s.Must(Expect(!c.apiServer.hasSent("unserved"), "the controller was sent a Gateway from outside its namespaces"))
	allowed := regexp.MustCompile(fmt.Sprintf(`/customresourcedefinitions$|/gatewayclasses|/namespaces$|/nodes$|/namespaces/(%s|%s)/`, s.Namespace, chosen.Namespace))
	for _, read := range c.apiServer.Reads() {
		s.Must(Expect(allowed.MatchString(read.Path), "the controller read %s", read.Path))
	}
}

func TestUnreferencedConfigMapsDataIsNeverFetched(t *testing.T) {
	s, c := withOwnController(t)
	s.applyConfigMap("listed", "{text: private-when-listed}")
	c.start()
	s.applyConfigMap("watched", "{text: private-when-watched}")
	s.applyConfigMap("referenced", `{freeformTags: "team: needed-data"}`)
	s.programmedGateway(withConfigMap("referenced"))

	s.Must(Expect(c.apiServer.hasSent("needed-data"), "the record lacks even the referenced ConfigMap's data"))
	s.Must(Expect(!c.apiServer.hasSent("private-when"), "an unreferenced ConfigMap's data was fetched"))
}
