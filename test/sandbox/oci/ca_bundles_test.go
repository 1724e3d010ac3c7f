package oci_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	certs "github.com/oracle/oci-go-sdk/v65/certificatesmanagement"
	"github.com/oracle/oci-go-sdk/v65/common"
	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci"
	"troupe/test/sandbox/oci/apierror"
)

// caBundles is the official SDK's client for the Certificates Management API of a cloud.
type caBundles struct {
	t      *testing.T
	client certs.CertificatesManagementClient
}

func (c *cloud) caBundles() caBundles {
	server := httptest.NewServer(c.SignedCertificatesAPI())
	c.t.Cleanup(server.Close)
	client := must(certs.NewCertificatesManagementClientWithConfigurationProvider(*c.client.ConfigurationProvider()))
	client.Host, client.HTTPClient = server.URL, newConnectionEachTime
	client.SetCustomClientConfiguration(common.CustomClientConfiguration{RetryPolicy: new(common.NoRetryPolicy())})
	return caBundles{c.t, client}
}

func caBundleRequest(name, authorities string) certs.CreateCaBundleRequest {
	return certs.CreateCaBundleRequest{CreateCaBundleDetails: certs.CreateCaBundleDetails{
		Name: &name, CompartmentId: new(compartment), CaBundlePem: &authorities,
	}}
}

func (b caBundles) tryCreate(request certs.CreateCaBundleRequest) (certs.CreateCaBundleResponse, error) {
	return b.client.CreateCaBundle(b.t.Context(), request)
}

func (b caBundles) create(name, authorities string) (id *string) {
	return must(b.tryCreate(caBundleRequest(name, authorities))).Id
}

func (b caBundles) get(id *string) certs.GetCaBundleResponse {
	return must(b.client.GetCaBundle(b.t.Context(), certs.GetCaBundleRequest{CaBundleId: id}))
}

func (b caBundles) update(id, etag *string, details certs.UpdateCaBundleDetails) error {
	return errorOf(b.client.UpdateCaBundle(b.t.Context(), certs.UpdateCaBundleRequest{CaBundleId: id, IfMatch: etag, UpdateCaBundleDetails: details}))
}

func (b caBundles) delete(id, etag *string) error {
	return errorOf(b.client.DeleteCaBundle(b.t.Context(), certs.DeleteCaBundleRequest{CaBundleId: id, IfMatch: etag}))
}

func (b caBundles) names(request certs.ListCaBundlesRequest) []string {
	names, _ := pagesOf(func(page *string) (names []string, next *string) {
		request.Page = page
		response := must(b.client.ListCaBundles(b.t.Context(), request))
		for _, item := range response.Items {
			names = append(names, *item.Name)
		}
		return names, response.OpcNextPage
	})
	return names
}

func trusting(id *string) *sdk.SslConfigurationDetails {
	return &sdk.SslConfigurationDetails{TrustedCertificateAuthorityIds: []string{*id}}
}

func TestLifeOfACABundle(t *testing.T) {
	c, root := newCloud(t), newRoot("root")
	bundles, request := c.caBundles(), caBundleRequest("a.b-c_d", root.pem())
	request.FreeformTags, request.Description = map[string]string{"owner": "me"}, new("first")
	c.hold()
	created := must(bundles.tryCreate(request))
	id := created.Id
	wantEqual(t, "state", created.LifecycleState, "CREATING")
	wantEqual(t, "work request", created.RawResponse.Header.Get("opc-work-request-id"), "")
	wantRefusal(t, bundles.delete(id, nil), 409, "IncorrectState")
	c.release()
	active := bundles.get(id)
	wantEqual(t, "state", active.LifecycleState, "ACTIVE")
	wantEqual(t, "creator", active.DefinedTags["Oracle-Tags"]["CreatedBy"], any(caller))
	wantRefusal(t, errorOf(bundles.tryCreate(request)), 409, "Conflict")

	second := certs.UpdateCaBundleDetails{Description: new("second")}
	wantRefusal(t, bundles.update(id, created.Etag, second), 412, "NoEtagMatch")
	c.hold()
	succeed(t, bundles.update(id, active.Etag, second))
	wantEqual(t, "state", bundles.get(id).LifecycleState, "UPDATING")
	c.release()
	updated := bundles.get(id)
	wantEqual(t, "changed and kept", *updated.Description+" "+updated.FreeformTags["owner"], "second me")

	wantRefusal(t, bundles.delete(id, active.Etag), 412, "NoEtagMatch")
	succeed(t, bundles.delete(id, updated.Etag))
	wantEqual(t, "state", bundles.get(id).LifecycleState, "DELETED")
	wantRefusal(t, bundles.delete(id, nil), 404, "NotAuthorizedOrNotFound")
	must(bundles.tryCreate(request))
}

func TestListOfCABundles(t *testing.T) {
	c, authority := newCloud(t), newRoot("root").pem()
	bundles, elsewhere := c.caBundles(), caBundleRequest("a", authority)
	for _, name := range []string{"b", "c", "a"} {
		bundles.create(name, authority)
	}
	succeed(t, bundles.delete(bundles.create("gone", authority), nil))
	elsewhere.CompartmentId = new(compartment + "2")
	must(bundles.tryCreate(elsewhere))
	type list = certs.ListCaBundlesRequest
	here := new(compartment)
	wantEqual(t, "newest first", bundles.names(list{CompartmentId: here}), []string{"gone", "a", "c", "b"})
	wantEqual(t, "active", bundles.names(list{CompartmentId: here, SortBy: "NAME", LifecycleState: "ACTIVE"}), []string{"a", "b", "c"})
	wantEqual(t, "named", bundles.names(list{CompartmentId: here, Name: new("a")}), []string{"a"})
	wantEqual(t, "imported", len(bundles.names(list{CaBundleId: new(must(c.AddCABundle(compartment, authority)))})), 1)
	wantRefusal(t, errorOf(bundles.client.ListCaBundles(t.Context(), list{Name: new("a")})), 400, "InvalidParameter")
}

func TestInvalidCABundles(t *testing.T) {
	bundles, authority := newCloud(t).caBundles(), newRoot("root").pem()
	for name, text := range map[string]string{"a b": authority, "empty": "", "long": strings.Repeat(authority, 200)} {
		wantRefusal(t, errorOf(bundles.tryCreate(caBundleRequest(name, text))), 400, "InvalidParameter")
	}
	damaged := bundles.get(bundles.create("damaged", "text"))
	wantEqual(t, "state", string(damaged.LifecycleState)+": "+*damaged.LifecycleDetails, "FAILED: the CA bundle: it is not valid PEM")
	wantRefusal(t, errorOf(bundles.tryCreate(caBundleRequest("damaged", authority))), 409, "Conflict")
	succeed(t, bundles.delete(damaged.Id, nil))
}

func TestCABundlesShareSignaturesFaultsAndRetryTokens(t *testing.T) {
	c := newCloud(t)
	bundles, request := c.caBundles(), caBundleRequest("a", newRoot("root").pem())
	request.OpcRetryToken = new("token")
	succeed(t, c.Inject(oci.Fault{Path: "/caBundles", Cut: "after", Count: 1}))
	wantEqual(t, "cut", errorOf(bundles.tryCreate(request)) != nil, true)
	id := must(bundles.tryCreate(request)).Id
	wantEqual(t, "bundles", bundles.names(certs.ListCaBundlesRequest{CompartmentId: new(compartment)}), []string{"a"})
	first := c.Writes()[0]
	wantEqual(t, "the record", []any{first.Caller, first.Path, first.Status, first.Injected}, []any{caller, "/20210224/caBundles", 200, true})
	succeed(t, bundles.delete(id, nil))
	wantRefusal(t, errorOf(bundles.tryCreate(request)), 409, "InvalidatedRetryToken")

	unsigned := must(newConnectionEachTime.Get(bundles.client.Host + "/20210224/caBundles/" + *id))
	unsigned.Body.Close()
	wantEqual(t, "with no signature", unsigned.StatusCode, 401)
	bundles.client.Host = c.client.Host
	wantRefusal(t, errorOf(bundles.tryCreate(caBundleRequest("b", "text"))), 404, "NotAuthorizedOrNotFound")
}

func TestLoadBalancerTakesUpOnlyAnActiveCABundle(t *testing.T) {
	c, root := newTLSCloud(t)
	bundles, backend := c.caBundles(), serveTLS(t, root.rsaLeaf("b"), echoTarget)
	wantRefused := func(id *string, reason string) {
		c.wantRefusals(refusalCase{"POST ~/backendSets", setJSON("s", `,"sslConfiguration":`+asJSON(trusting(id))), apierror.Invalid, reason})
	}
	c.hold()
	id := bundles.create("a", root.pem())
	wantRefused(id, "is CREATING, not ACTIVE")
	c.release()
	c.setBackendTLS(trusting(id), backend)
	wantEqual(t, "a trusted backend", visit(c.address(), "", "/"), "/")
	wantRefusal(t, bundles.delete(id, nil), 409, "Conflict")

	c.hold()
	succeed(t, bundles.update(id, nil, certs.UpdateCaBundleDetails{CaBundlePem: new(newRoot("another").pem())}))
	wantRefused(id, "is UPDATING, not ACTIVE")
	c.setBackendTLS(trusting(id), backend) // A set that has it already may keep it.
	c.release()
	wantEqual(t, "after the bundle has changed", visit(c.address(), "", "/"), "502")

	c.setBackendTLS(nil)
	c.hold()
	succeed(t, bundles.delete(id, nil))
	wantRefused(id, "is DELETING, not ACTIVE")
	c.release()
	wantRefused(id, "does not exist")
}
