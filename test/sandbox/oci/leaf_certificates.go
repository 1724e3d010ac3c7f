package oci

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	certs "github.com/oracle/oci-go-sdk/v65/certificatesmanagement"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/strictjson"
)

const (
	leafPath         = "/certificates/{id}"
	leafDeletionPath = leafPath + "/actions/scheduleDeletion"

	minDeletionDelay = 24 * time.Hour
	maxDeletionDelay = 30 * 24 * time.Hour
)

var leafQuery = queryRules{
	"limit": nil, "page": nil, "compartmentId": nil, "name": nil,
	"lifecycleState": certs.GetListCertificatesLifecycleStateEnumStringValues(),
}

// leafCertificate is an imported one. Load balancers find it only while it is ACTIVE. No sandbox
// lasts until its deletion.
type leafCertificate struct {
	*resource
	config certs.Certificate
}

// view is the certificate as GET returns it. A summary in a list has the same fields.
func (l *leafCertificate) view() certs.Certificate {
	view := l.config
	view.Id, view.LifecycleState, view.TimeCreated = &l.id, certs.CertificateLifecycleStateEnum(l.state), sdkTime(l.created)
	view.LifecycleDetails = l.reasonForFailure()
	return view
}

func (l *leafCertificate) asReply() reply {
	return reply{status: http.StatusOK, body: l.view(), etag: l.etag}
}

// AddCertificate imports a chain, leaf first, and its key under a name of its own choice. It is ACTIVE at once.
func (e *Emulator) AddCertificate(compartmentID, certificatePEM, privateKeyPEM string) (id string, err error) {
	if id, err = e.certificates.AddCertificate(certificatePEM, privateKeyPEM); err != nil {
		return "", err
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	l := e.newLeafCertificate(certs.Certificate{Name: new("imported-" + randomID()), CompartmentId: &compartmentID, ConfigType: certs.CertificateConfigTypeImported})
	l.id = id
	l.enter(stateActive)
	return id, nil
}

func (e *Emulator) newLeafCertificate(initial certs.Certificate) *leafCertificate {
	l := &leafCertificate{e.addResource(leafCertificateKind, *initial.CompartmentId), initial}
	e.leafCertificates = append(e.leafCertificates, l)
	return l
}

func (e *Emulator) createLeafCertificate(c *call) (reply, error) {
	details, err := strictjson.Decode[certs.CreateCertificateDetails](c.body)
	if err != nil {
		return reply{}, err
	}
	initial, err := config.NewLeafCertificate(details, c.caller, c.arrived.UTC())
	if err != nil {
		return reply{}, err
	}
	if slices.ContainsFunc(e.leafCertificates, func(l *leafCertificate) bool {
		return l.compartmentID == *details.CompartmentId && *l.config.Name == *details.Name
	}) {
		return reply{}, apierror.Conflict.Errorf("certificate %q already exists in the compartment", *details.Name)
	}
	l := e.newLeafCertificate(initial)
	return e.enqueue(l.resource, c, work{
		writeTimes: 1,
		complete: func() error {
			return e.activateLeafCertificate(l, details.CertificateConfig.(certs.CreateCertificateByImportingConfigDetails))
		},
		onFailure: func() { l.enter(stateFailed) },
		answer:    l.asReply,
	}), nil
}

// activateLeafCertificate reads the PEM only now, so a bad one leaves the certificate FAILED.
func (e *Emulator) activateLeafCertificate(l *leafCertificate, imported certs.CreateCertificateByImportingConfigDetails) error {
	err := e.certificates.SetKeyPair(l.id, *imported.CertificatePem+"\n"+*imported.CertChainPem, *imported.PrivateKeyPem)
	if err == nil {
		l.enter(stateActive)
	}
	return err
}

func (e *Emulator) getLeafCertificate(c *call) (reply, error) {
	l, err := find(e.leafCertificates, c)
	if err != nil {
		return reply{}, err
	}
	return l.asReply(), nil
}

func (e *Emulator) listLeafCertificates(c *call) (reply, error) {
	if err := leafQuery.checkInCompartment(c.URL.Query()); err != nil {
		return reply{}, err
	}
	return listMatching(e.leafCertificates, c.URL.Query(), (*leafCertificate).view, func(l *leafCertificate) filters {
		return filters{"compartmentId": l.compartmentID, "name": *l.config.Name, "lifecycleState": l.state}
	}).collectionPage(c)
}

func (e *Emulator) scheduleLeafDeletion(c *call) (reply, error) {
	l, err := targetIn(e.leafCertificates, c, stateActive, stateFailed)
	details, decodeErr := strictjson.Decode[certs.ScheduleCertificateDeletionDetails](c.body)
	if err := cmp.Or(err, decodeErr); err != nil {
		return reply{}, err
	}
	due := cmp.Or(details.TimeOfDeletion, sdkTime(c.arrived.Add(maxDeletionDelay)))
	if delay := due.Sub(c.arrived); delay < minDeletionDelay || delay > maxDeletionDelay {
		return reply{}, apierror.Invalid.Errorf("timeOfDeletion must be 1 to 30 days away")
	}
	for _, lb := range undeleted(e.loadBalancers) {
		if lb.config.UsesLeafCertificate(l.id) {
			return reply{}, apierror.Conflict.Errorf("certificate %q is in use by load balancer %s", *l.config.Name, lb.id)
		}
	}
	e.certificates.RemoveKeyPair(l.id)
	l.config.TimeOfDeletion = due
	l.enter(string(certs.CertificateLifecycleStateSchedulingDeletion))
	return e.enqueue(l.resource, c, work{
		writeTimes: 1,
		complete:   func() error { l.enter(string(certs.CertificateLifecycleStatePendingDeletion)); return nil },
		onFailure:  func() { l.enter(stateFailed) },
		answer:     func() reply { return reply{status: http.StatusOK, etag: l.etag} },
	}), nil
}
