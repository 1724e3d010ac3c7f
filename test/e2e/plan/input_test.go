package plan

import (
	"encoding/binary"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"sigs.k8s.io/yaml"

	"troupe/test/sandbox/checkout"
	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

// samples joins the manifests that the documentation starts from.
func samples(t *testing.T) string {
	t.Helper()
	app, err := checkout.ReadManifests(Checkout(t).Path("config/samples"))
	Must(t, err)
	return class + "\n---\n" + app
}

func encodeEach(t *testing.T, manifests string, encode func(any) ([]byte, error)) (encoded []string) {
	t.Helper()
	objects, err := kube.Parse(manifests)
	Must(t, err)
	for _, each := range objects {
		text, err := encode(each.Object)
		Must(t, err)
		encoded = append(encoded, string(text))
	}
	return encoded
}

func tabbedJSON(value any) ([]byte, error) { return json.MarshalIndent(value, "", "\t") }

func inUTF16(text string, order binary.AppendByteOrder) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

// replaced fails the test if there is nothing to replace.
func replaced(t *testing.T, text, old, replacement string) string {
	t.Helper()
	Must(t, Contains(text, old))
	return strings.Replace(text, old, replacement, 1)
}

func TestEveryFormOfInputGivesTheSamePlan(t *testing.T) {
	t.Parallel()
	clean := samples(t)
	want := troupe(t, "", "plan", "-o", "json", "-f", fileOf(t, clean))
	Must(t, Expect(want.status == 0 && len(decode[plan](t, want).Writes) > 0, "the samples: %v", want))

	chart, err := Checkout(t).RenderChart("troupe-system", "--set=fallback.enabled=false")
	Must(t, err)
	asJSON, asYAML := encodeEach(t, clean, tabbedJSON), encodeEach(t, clean, yaml.Marshal)
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	last := len(asYAML) - 1
	tree := folderOf(t, map[string]string{
		"a.json":       asJSON[0],
		"b.yml":        strings.Join(asYAML[1:last], "---\n"),
		"c/route.yaml": asYAML[last],
		"README.md":    "Not a manifest.",
	})
	check := func(form string, got outcome) {
		if got.status != 0 || got.stdout != want.stdout {
			t.Errorf("%s: %v\nwant: %v", form, got, want)
		}
	}

	for form, text := range map[string]string{
		"CRLF with a byte-order mark": "\ufeff" + windows,
		"UTF-16 from PowerShell":      inUTF16(windows, binary.LittleEndian),
		"JSON values in a row":        strings.Join(asJSON, "\n"),
		"JSON documents in YAML":      strings.Join(asJSON, "\n---\n"),
		"a List in UTF-16":            inUTF16(`{"apiVersion": "v1", "kind": "List", "items": [`+strings.Join(asJSON, ",")+`]}`, binary.BigEndian),
		"empty documents":             "---\n# nothing\n---\n" + strings.Join(asYAML, "---\n---\n") + "---\n",
		"beside a chart":              chart + "\n---\n" + clean,
		"beside Istio's Gateway":      clean + "\n---\n{apiVersion: networking.istio.io/v1, kind: Gateway, metadata: {name: web}, spec: {servers: []}}",
		"an older version":            strings.ReplaceAll(clean, gatewayAPI, gatewayAPI+"beta1"),
		"anchors and merges": replaced(t, replaced(t, clean, "kind: HTTPRoute\nmetadata:", "kind: HTTPRoute\nmetadata: &named"),
			"- name: echo\n          port: 80", "- <<: *named\n          port: 80"),
		"defaults spelt out": replaced(t, clean, "- name: web\n", "- {name: web, group: gateway.networking.k8s.io, kind: Gateway, port: null}\n"),
	} {
		check(form, troupe(t, "", "plan", "-o", "json", "-f", fileOf(t, text)))
	}
	check("-o in capitals", troupe(t, clean, "plan", "-o", "JSON", "-f", "-"))
	check("stdin", troupe(t, clean, "plan", "-o", "json", "-f", "-"))
	check("a pipe", troupe(t, clean, "plan", "-o", "json", "-f", "/dev/stdin"))
	check("a tree", troupe(t, "", "plan", "-o", "json", "--recursive", "-f", tree))
	check("a folder and a file", troupe(t, "", "plan", "-o", "json", "-f", tree, "-f", filepath.Join(tree, "c/route.yaml")))
}

func TestTheExitStatusCanGateAChange(t *testing.T) {
	t.Parallel()
	clean := samples(t)
	const backend = "- name: echo\n          port: 80"
	gatewayOf := func(class string) string {
		return object(gatewayAPI, "Gateway", "spec: {gatewayClassName: "+class+", listeners: [{name: a, port: 80, protocol: HTTP}]}")
	}
	for _, each := range []struct {
		input  string
		status int
		says   string
	}{
		{clean, 0, "default/echo"},
		{clean + "\n---\n" + object(gatewayAPI, "GRPCRoute", "spec: {parentRefs: [{name: web}]}"), 0, "GRPCRoute default/a, rule 0: its port is passed through"},
		{clean + "\n---\n" + listenerSet("parentRef: {name: wbe}, listeners: [{name: a, port: 81, protocol: HTTP}]"), refused, "waiting for Gateway default/wbe"},
		{replaced(t, clean, backend, "- {name: absent, port: 80}"), refused, "BackendNotFound"},
		{replaced(t, clean, backend, "- {name: echo, namespace: other, port: 80}"), refused, "RefNotPermitted"},
		{replaced(t, clean, "- path:", "- method: GET\n          path:"), 0, "1 on the fallback proxy"},
		{replaced(t, clean, "protocol: HTTP", "protocol: UDP"), refused, "UnsupportedProtocol"},
		{replaced(t, clean, "- name: web\n", "- {name: web, sectionName: absent}\n"), refused, "NoMatchingParent"},
		{replaced(t, clean, "- name: web\n", "- name: wbe\n"), refused, "waiting for Gateway default/wbe"},
		{clean + "\n---\n" + gatewayOf("ocii"), refused, "waiting for GatewayClass ocii"},
		{clean + "\n---\n" + gatewayOf("istio"), 0, "waiting for GatewayClass istio"},
		{clean + "\n---\n" + streamRoute("TCPRoute", "parentRefs: [{name: web}], "+oneRule), refused, "NotAllowedByListeners"},
		{object("v1", "list", "items: [{apiVersion: v1, kind: Pod}]"), unreadable, `not "list"`},
		{route("hostname: a"), unreadable, "stdin:4: HTTPRoute"},
		{"a: b: c", unreadable, "stdin:1: invalid YAML"},
		{"", unreadable, "no objects"},
	} {
		input := strings.ReplaceAll(each.input, "NAME", "a")
		got := troupe(t, input, "plan", "-f", "-")
		if got.status != each.status || Contains(got.stdout+got.stderr, each.says) != nil {
			t.Errorf("want status %d and %q, got %v", each.status, each.says, got)
		}
		if inJSON := troupe(t, input, "plan", "-o", "json", "-f", "-"); inJSON.status != each.status {
			t.Errorf("want status %d, got %v", each.status, inJSON)
		}
	}
	for _, args := range [][]string{
		{"plan"},
		{"plan", "-f", filepath.Join(t.TempDir(), "absent.yaml")},
		{"plan", "-f", "-", "-o", "xml"},
		{"explain", "-f", "-", "-f", "absent.yaml"},
		{"explain", "-f", fileOf(t, "a: b: c"), "http://shop.test/"},
		{"explain", "-f", "-", "-H", "no colon", "http://shop.test/"},
	} {
		if got := troupe(t, clean, args...); got.status != unreadable || got.stdout != "" || got.stderr == "" {
			t.Errorf("%v: %v", args, got)
		}
	}
}

func TestAHealthCheckIsTCPUnlessItSaysOtherwise(t *testing.T) {
	t.Parallel()
	with := func(check string) outcome {
		return troupe(t, joined(samples(t), named("a", backendPolicy("healthCheck: "+check))), "plan", "-o", "json", "-f", "-")
	}
	Must(t, Equal("the plan", with("{port: 8081}"), with("{protocol: TCP, port: 8081}")))
	Must(t, Contains(with("{port: 8081}").stdout, `"port":8081`))
}
