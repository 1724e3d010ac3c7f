package quickstart

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/network"
	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/iam"
	"troupe/test/sandbox/oci/vcn"
	. "troupe/test/sandbox/sandboxtest"
)

// createUser allows only what the page's policy does.
func (r reader) createUser() {
	key, err := r.Sandbox.IssueCredential(identity.Request{Caller: "troupe", Kind: identity.APIKey})
	r.Must(err)
	statements := strings.Split(strings.TrimSpace(r.blocks("text", r.page)), "\n")
	r.Must(r.Sandbox.SetAccess("troupe", iam.Access{Statements: statements}))

	dir := filepath.Join(r.home, ".oci/troupe")
	r.Must(os.MkdirAll(dir, 0o700))
	for name, content := range map[string]string{"key.pem": key.PrivateKey, "config": key.Profile("DEFAULT", "key.pem"), "auth-token": "unused"} {
		r.Must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
}

// openNetwork admits only what the page's table does.
func (r reader) openNetwork() {
	r.Must(r.Sandbox.SetSubnet(control.SubnetID, oci.Subnet{
		SecurityList: &oci.SecurityList{
			Ingress: support.IngressFrom("0.0.0.0/0", r.portsInRow("| Load balancers | Ingress | `0.0.0.0/0` |")...),
			Egress:  support.EgressTo(network.PodRange.String(), r.portsInRow("| Load balancers | Egress | The Pods' subnet |")...),
		},
		BackendPorts: r.portsInRow("| Pods | Ingress | The load balancers' subnet |"),
	}))
}

// portsInRow reads a cell such as "80, 8000-8099".
func (r reader) portsInRow(start string) (ports []vcn.Ports) {
	_, rest, _ := strings.Cut(r.page, start)
	cell, _, _ := strings.Cut(rest, "|")
	for _, match := range regexp.MustCompile(`(\d+)(?:-(\d+))?`).FindAllStringSubmatch(cell, -1) {
		first, _ := strconv.Atoi(match[1])
		last, _ := strconv.Atoi(match[2])
		ports = append(ports, vcn.Ports{Min: first, Max: max(first, last)})
	}
	r.Must(Expect(len(ports) > 0, "the page has no row %s with ports", start))
	return ports
}
