package oci_test

import (
	"bytes"
	"testing"
	"time"

	certs "github.com/oracle/oci-go-sdk/v65/certificatesmanagement"
	"github.com/oracle/oci-go-sdk/v65/common"
	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
)

func (b caBundles) importLeaf(name string, leaf *party) (certs.CreateCertificateResponse, error) {
	return b.client.CreateCertificate(b.t.Context(), certs.CreateCertificateRequest{CreateCertificateDetails: certs.CreateCertificateDetails{
		Name: &name, CompartmentId: new(compartment), FreeformTags: map[string]string{"owner": name},
		CertificateConfig: certs.CreateCertificateByImportingConfigDetails{
			CertificatePem: new(leaf.pem()), CertChainPem: new(leaf.issuer.pem()), PrivateKeyPem: new(leaf.keyPEM()),
		},
	}})
}

func (b caBundles) leafState(id *string) certs.CertificateLifecycleStateEnum {
	return must(b.client.GetCertificate(b.t.Context(), certs.GetCertificateRequest{CertificateId: id})).LifecycleState
}

func (b caBundles) deleteLeafIn(id *string, delay time.Duration) error {
	request := certs.ScheduleCertificateDeletionRequest{CertificateId: id}
	request.TimeOfDeletion = &common.SDKTime{Time: time.Now().Add(delay)}
	return errorOf(b.client.ScheduleCertificateDeletion(b.t.Context(), request))
}

func TestImportedCertificate(t *testing.T) {
	c, root := newTLSCloud(t)
	service, leaf := c.caBundles(), root.rsaLeaf("a.test")
	created := must(service.importLeaf("a", leaf))
	wantEqual(t, "in the reply", created.LifecycleState, "CREATING")
	wantEqual(t, "key in the record", bytes.Contains(c.Writes()[len(c.Writes())-1].Body, []byte("PRIVATE KEY")), false)
	c.setListener("HTTP", &sdk.SslConfigurationDetails{CertificateIds: []string{*created.Id}})
	wantServed(t, c.address(), root, leaf)
	wantRefusal(t, service.deleteLeafIn(created.Id, 25*time.Hour), 409, "Conflict")

	succeed(t, c.delete())
	wantRefusal(t, service.deleteLeafIn(created.Id, time.Hour), 400, "InvalidParameter")
	c.hold()
	succeed(t, service.deleteLeafIn(created.Id, 25*time.Hour))
	wantEqual(t, "at first", service.leafState(created.Id), "SCHEDULING_DELETION")
	c.release()
	wantRefusal(t, service.deleteLeafIn(created.Id, 25*time.Hour), 409, "IncorrectState")
	wantRefusal(t, errorOf(service.importLeaf("a", leaf)), 409, "Conflict")
	wantEqual(t, "for load balancers", c.Certificates().KeyPair(*created.Id), nil)
	listed, _ := pagesOf(func(page *string) ([]certs.CertificateSummary, *string) {
		got := must(service.client.ListCertificates(t.Context(), certs.ListCertificatesRequest{CompartmentId: new(compartment), Page: page}))
		return got.Items, got.OpcNextPage
	})
	wantEqual(t, "listed", []any{len(listed), listed[0].FreeformTags["owner"], string(listed[0].LifecycleState)}, []any{1, "a", "PENDING_DELETION"})

	leaf.issuer = newRoot("another")
	wantEqual(t, "with a wrong chain", service.leafState(must(service.importLeaf("b", leaf)).Id), "FAILED")
}
