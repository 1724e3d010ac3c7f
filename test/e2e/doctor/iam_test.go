package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "troupe/test/e2e/support"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/identity"
	"troupe/test/sandbox/oci/iam"
	. "troupe/test/sandbox/sandboxtest"
)

var (
	// What the manual tells everyone to grant.
	basics = []string{"manage load-balancers", "use virtual-network-family"}
	// What lets doctor read the policies and the limits.
	insight = []string{"inspect compartments", "inspect policies", "inspect users", "inspect groups", "read resource-availability"}
)

func statements(subject string, grants ...[]string) (all []string) {
	for _, grant := range slices.Concat(grants...) {
		all = append(all, "Allow "+subject+" to "+grant+" in tenancy")
	}
	return all
}

func (l *laptop) mayOnly(grants ...[]string) {
	l.Helper()
	l.Allow(l.Namespace, statements("group "+l.Namespace, grants...)...)
}

// toAdd gives the statements that the report's failures print, with their blanks filled in.
func (r report) toAdd() (all []string) {
	blanks := strings.NewReplacer("TROUPE_GROUP", r.Namespace, "NODES_GROUP", r.Namespace, "CLUSTER_OCID", iam.ClusterID)
	for _, each := range r.checks {
		if _, statement, _ := strings.Cut(each.Remedy, "\n"); each.Name == "iam" && (each.Result == "fail" || each.Result == "warn") {
			all = append(all, blanks.Replace(statement))
		}
	}
	return all
}

func TestTheManualsStatementsFailNothing(t *testing.T) {
	l := withOwnClass(t)
	l.mayOnly(basics)
	r := l.doctor().failsOnly()
	l.Must(Equal("skipped", r.named("skip"), []string{"iam", "limits"}))
	r.has("skip iam", "reads are allowed", "manage load-balancers", "inspect policies in tenancy")
	r.has("skip limits", "read resource-availability in tenancy")

	// With no view of the groups, the administrators' statement must not count.
	l.mayOnly(basics, insight[:2])
	l.doctor().failsOnly().has("skip iam", "groups are not known", "inspect groups in tenancy")
	l.mayOnly(basics, insight)
	l.doctor().isAllPass()
}

func TestARefusedReadNeedsNoViewOfThePolicies(t *testing.T) {
	l := withOwnClass(t)
	l.mayOnly(basics[1:])
	l.doctor().failsOnly("compartment", "iam").has("fail iam", "Allow group TROUPE_GROUP to manage load-balancers in compartment id "+control.CompartmentID)
	l.mayOnly(basics[:1])
	l.doctor().failsOnly("iam", "subnets").has("fail iam", "to use virtual-network-family")
}

func TestEachMissingPermissionIsNamed(t *testing.T) {
	l := withOwnClass(t)
	firewall, err := l.Sandbox.AddFirewallPolicy("/blocked")
	l.Must(err)
	l.configure("sourceRanges: [198.18.0.0/15]", "wafPolicyId: "+firewall, "logGroupId: ocid1.loggroup.oc1..logs",
		"definedTags: {team: {name: shop}}", "reservedIpIds: ["+Fetch(l.Fixture, l.Sandbox.ReservedIPs)[0].ID+"]")
	l.ApplyGateway("web", Listeners(`{name: https, port: 443, protocol: HTTPS,
		tls: {options: {oci.oraclecloud.com/certificate-ocid: ocid1.certificate.oc1..shop}}}`))
	needed := slices.Concat(basics, []string{
		"manage network-security-groups", "manage vcns", "manage waf-family", "manage log-groups", "use tag-namespaces",
		"manage floating-ips", "read leaf-certificate-bundles", "manage certificate-associations",
		"manage cabundles", "manage cabundle-associations"})
	l.mayOnly(needed, insight)
	l.Must(Equal("statements to add", l.doctor().failsOnly().toAdd(), nil))

	for index, lost := range needed {
		// The next weaker verb allows every read, so only the policies show the lack.
		verb, resource, _ := strings.Cut(lost, " ")
		weakened := slices.Clone(needed)
		weakened[index] = map[string]string{"manage": "use", "use": "read", "read": "inspect"}[verb] + " " + resource
		l.mayOnly(weakened, insight)
		added := l.doctor().toAdd()
		l.Must(Expect(len(added) == 1 && strings.Contains(added[0], " to "+lost+" in "), "without %s, doctor would add %q", lost, added))
	}
}

func TestANetworkClassNeedsItsOwnPermission(t *testing.T) {
	l := withOwnClass(t)
	l.flags = []string{"--controller-name=example.com/none", "--network-controller-name", l.ControllerName}
	l.mayOnly(basics, insight)
	l.doctor().failsOnly("iam").has("fail iam", "to manage network-load-balancers")
}

func TestThePrintedStatementsLetAGatewayServe(t *testing.T) {
	for _, kind := range []identity.Kind{identity.APIKey, identity.InstancePrincipal, identity.WorkloadIdentity} {
		t.Run(string(kind), func(t *testing.T) {
			s, c := WithOwnController(t)
			c.Use(identity.Request{Caller: c.Name, Kind: kind})
			l := &laptop{Scenario: s, env: c.Env, flags: []string{"--kubeconfig", os.Getenv("KUBECONFIG")}}
			s.Allow(c.Name)
			s.Cleanup(func() { s.Must(s.Sandbox.ClearAccess(c.Name)) })
			s.Allow(c.Name, l.doctor().toAdd()...)
			l.doctor().failsOnly()
			c.Start()
			s.ServingGateway("shop").ExpectAnswer(GET("/shop"), "shop")
		})
	}
}

// installDeployment adds the chart's Deployment with no Pods, for doctor to learn the controller's settings from.
func (l *laptop) installDeployment(values string) {
	l.Helper()
	rendered := l.chart("--set", values, "--show-only", "templates/deployment.yaml")
	l.kubectl(strings.Replace(rendered, "replicas: 2", "replicas: 0", 1), "apply", "-f", "-")
	l.Cleanup(func() {
		l.kubectl("", "-n", control.Namespace, "delete", "--ignore-not-found", "deployment/troupe", "secret/oci-api-key")
	})
}

func TestAnAdministratorLearnsWhatTheControllerLacks(t *testing.T) {
	l := newLaptop(Exclusive(t))
	l.installDeployment("oci.auth=workload-identity,oci.region=emu-1")
	defer func() { l.Must(l.Sandbox.ClearAccess("workload")) }()
	r := l.doctor().failsOnly("iam")
	r.has("pass credentials", "this machine's", "helm test")
	r.has("fail iam", "Allow any-user to manage load-balancers", "request.principal.service_account = 'troupe'")

	l.Allow("workload", strings.Split(strings.ReplaceAll(strings.Join(r.toAdd(), "\n"), "'troupe'", "'other'"), "\n")...)
	l.doctor().failsOnly("iam")
	l.Allow("workload", r.toAdd()...)
	l.doctor().isAllPass()
}

func TestTheControllersSecret(t *testing.T) {
	l := newLaptop(Exclusive(t))
	l.installDeployment("oci.auth=config-file")
	l.doctor().failsOnly("credentials").has("fail credentials", "Secret troupe-system/oci-api-key", "create secret generic oci-api-key")

	key, err := l.Sandbox.IssueCredential(identity.Request{Caller: "installed", Kind: identity.APIKey})
	l.Must(err)
	store := func(config, pem string) {
		l.System().Apply("apiVersion: v1\nkind: Secret\nmetadata: {name: oci-api-key}\nstringData: {config: %q, key.pem: %q}", config, pem)
	}
	profile := key.Profile("DEFAULT", "key.pem")
	store(key.Profile("DEFAULT", "~/.oci/key.pem"), key.PrivateKey)
	l.doctor().failsOnly("credentials").has("fail credentials", "~/.oci/key.pem is not one of the Secret's files")
	store(profile, "garbage")
	l.doctor().failsOnly("credentials").has("fail credentials", "key_file")
	store(strings.Replace(profile, "region="+key.Region, "region=emu-2", 1), key.PrivateKey)
	l.doctor().failsOnly("credentials").has("fail credentials", "emu-2")
	store(profile, key.PrivateKey)
	l.doctor().isAllPass()

	// The laptop's own user is an administrator.
	l.Allow("installed", "Allow group installed to read all-resources in tenancy")
	defer func() { l.Must(l.Sandbox.ClearAccess("installed")) }()
	l.doctor().failsOnly("iam").has("fail iam", "Allow group id ocid1.group.oc1..installed to manage load-balancers")
	l.Allow("installed")
	l.doctor().failsOnly("iam").has("warn iam", "is in no group")

	// What this machine may not see says nothing about the controller.
	l.mayOnly()
	l.Must(Equal("skipped", l.doctor().failsOnly().named("skip"), []string{"compartment", "iam", "subnets", "limits", "network-rules"}))
	l.Must(l.Sandbox.ClearAccess(l.Namespace))
}

func TestCredentialsThatAreMissingOrRefused(t *testing.T) {
	l := withOwnClass(t)
	absent := filepath.Join(t.TempDir(), "config")
	l.doctor("--oci-config-file", absent).failsOnly("credentials").has("fail credentials", absent, "helm test")
	l.doctor("--oci-endpoint", "https://127.0.0.1:1").failsOnly("credentials").has("fail credentials", "OCI does not answer")
	l.Must(l.Sandbox.Revoke(l.Namespace))
	r := l.doctor().failsOnly("credentials")
	r.has("fail credentials", "NotAuthenticated", "fingerprint")
	l.Must(Equal("skipped", r.named("skip"), []string{"load-balancers", "compartment", "iam", "subnets", "reserved-ips", "limits", "network-rules"}))
}

func TestTheControllersOwnAccountIsEnough(t *testing.T) {
	l := withOwnClass(t)
	token := strings.TrimSpace(l.kubectl("", "-n", control.Namespace, "create", "token", "troupe"))
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	l.Must(os.WriteFile(kubeconfig, []byte(strings.Replace(l.kubectl("", "config", "view", "--raw"), "token: ", "token: "+token+" #", 1)), 0o600))
	r := l.doctor("--kubeconfig", kubeconfig)
	r.isAllPass()
	r.has("pass credentials", "the controller's credentials")
	l.doctor("--kubeconfig", kubeconfig, "--oci-config-file", "absent").has("fail credentials", "oci.secretName")
}
