package oci

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	certs "github.com/oracle/oci-go-sdk/v65/certificatesmanagement"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/certificates"
	"troupe/test/sandbox/oci/config"
	"troupe/test/sandbox/oci/strictjson"
)

const (
	caBundlePath     = "/caBundles/{id}"
	caBundlesPerPage = 2
)

// certificatesRoutes is as much of the Certificates Management API as is served.
var certificatesRoutes = []route{
	{"POST", "/caBundles", (*Emulator).createCABundle},
	{"GET", "/caBundles", (*Emulator).listCABundles},
	{"GET", caBundlePath, (*Emulator).getCABundle},
	{"PUT", caBundlePath, (*Emulator).updateCABundle},
	{"DELETE", caBundlePath, (*Emulator).deleteCABundle},

	{"POST", "/certificates", (*Emulator).createLeafCertificate},
	{"GET", "/certificates", (*Emulator).listLeafCertificates},
	{"GET", leafPath, (*Emulator).getLeafCertificate},
	{"POST", leafDeletionPath, (*Emulator).scheduleLeafDeletion},

	notEmulated(caBundlePath+"/actions/changeCompartment", "moving between compartments"),
	notEmulated("/certificates/...", "changing a certificate, and its versions"),
	notEmulated("/certificateAuthorities/...", "certificate authorities"),
	notEmulated("/associations/...", "associations"),
}

var caBundleQuery = queryRules{
	"limit": nil, "page": nil, "compartmentId": nil, "name": nil, "caBundleId": nil,
	"lifecycleState": certs.GetListCaBundlesLifecycleStateEnumStringValues(),
	"sortBy":         certs.GetListCaBundlesSortByEnumStringValues(),
	"sortOrder":      certs.GetListCaBundlesSortOrderEnumStringValues(),
}

// caBundle takes its time over a change as a load balancer does, but the API shows no work request.
type caBundle struct {
	*resource
	config  config.CABundle
	service *certificates.Service // Holds its authorities, for load balancers.
}

// enter tells load balancers too, which take up only an ACTIVE bundle.
func (b *caBundle) enter(state string) {
	b.resource.enter(state)
	b.service.SetCABundleState(b.id, state)
}

// view is the bundle as GET returns it. A summary in a list has the same fields.
func (b *caBundle) view() certs.CaBundle {
	view := b.config.CaBundle
	view.Id, view.LifecycleState, view.TimeCreated = &b.id, certs.CaBundleLifecycleStateEnum(b.state), sdkTime(b.created)
	view.LifecycleDetails = b.reasonForFailure()
	return view
}

func (b *caBundle) asReply() reply { return reply{status: http.StatusOK, body: b.view(), etag: b.etag} }

// AddCABundle imports one or more authorities under a name of its own choice. The bundle is ACTIVE at once.
func (e *Emulator) AddCABundle(compartmentID, caBundlePEM string) (id string, err error) {
	details := certs.CreateCaBundleDetails{Name: new("imported-" + randomID()), CompartmentId: &compartmentID, CaBundlePem: &caBundlePEM}
	initial, err := config.NewCABundle(details, consoleCaller, time.Now().UTC())
	_, pemErr := certificates.ParseAuthorities(caBundlePEM)
	if err := cmp.Or(err, pemErr); err != nil {
		return "", err
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	b := e.newCABundle(initial)
	return b.id, e.activateCABundle(b, initial)
}

func (e *Emulator) newCABundle(initial config.CABundle) *caBundle {
	b := &caBundle{e.addResource(caBundleKind, *initial.CompartmentId), initial, e.certificates}
	b.stopTraffic = func() { e.certificates.RemoveCABundle(b.id) }
	b.enter(stateCreating)
	e.caBundles = append(e.caBundles, b)
	return b
}

// activateCABundle ends a creation or a change. OCI reads the PEM only now, so a bad one leaves the bundle FAILED.
func (e *Emulator) activateCABundle(b *caBundle, next config.CABundle) error {
	authorities, err := certificates.ParseAuthorities(next.PEM)
	if err != nil {
		return err
	}
	b.config = next
	e.certificates.SetCABundle(b.id, authorities)
	b.enter(stateActive)
	for _, lb := range e.usersOf(b) {
		if lb.serving {
			_ = lb.balancer.Apply(lb.config) // It opens no port, so it cannot fail.
		}
	}
	return nil
}

func (e *Emulator) usersOf(b *caBundle) []*loadBalancer {
	return slices.DeleteFunc(slices.Clone(e.loadBalancers), func(lb *loadBalancer) bool {
		return lb.state == stateDeleted || !lb.config.UsesCABundle(b.id)
	})
}

func (e *Emulator) enqueueActivation(b *caBundle, c *call, next config.CABundle) reply {
	return e.enqueue(b.resource, c, work{
		writeTimes: 1,
		complete:   func() error { return e.activateCABundle(b, next) },
		onFailure:  func() { b.enter(stateFailed) },
		answer:     b.asReply,
	})
}

func (e *Emulator) createCABundle(c *call) (reply, error) {
	details, err := strictjson.Decode[certs.CreateCaBundleDetails](c.body)
	if err != nil {
		return reply{}, err
	}
	initial, err := config.NewCABundle(details, c.caller, c.arrived.UTC())
	if err != nil {
		return reply{}, err
	}
	if slices.ContainsFunc(e.caBundles, func(b *caBundle) bool {
		return b.state != stateDeleted && b.compartmentID == *details.CompartmentId && *b.config.Name == *details.Name
	}) {
		return reply{}, apierror.Conflict.Errorf("CA bundle %q already exists in the compartment", *details.Name)
	}
	return e.enqueueActivation(e.newCABundle(initial), c, initial), nil
}

func (e *Emulator) getCABundle(c *call) (reply, error) {
	b, err := find(e.caBundles, c)
	if err != nil {
		return reply{}, err
	}
	return b.asReply(), nil
}

func (e *Emulator) listCABundles(c *call) (reply, error) {
	query := c.URL.Query()
	if err := caBundleQuery.check(query); err != nil {
		return reply{}, err
	}
	if query.Get("compartmentId")+query.Get("caBundleId") == "" {
		return reply{}, apierror.Invalid.Errorf("compartmentId or caBundleId is required")
	}
	byName := query.Get("sortBy") == string(certs.ListCaBundlesSortByName)
	list := newSortedListing[certs.CaBundle](caBundlesPerPage, query, byName)
	for position, b := range e.caBundles {
		if passesFilters(query, filters{
			"compartmentId": b.compartmentID, "name": *b.config.Name, "caBundleId": b.id, "lifecycleState": b.state,
		}) {
			list.add(sortKey(byName, *b.config.Name, position), b.view())
		}
	}
	return list.collectionPage(c)
}

func (e *Emulator) updateCABundle(c *call) (reply, error) {
	b, err := targetIn(e.caBundles, c, stateActive)
	details, decodeErr := strictjson.Decode[certs.UpdateCaBundleDetails](c.body)
	if err := cmp.Or(err, decodeErr); err != nil {
		return reply{}, err
	}
	next, err := b.config.Update(details)
	if err != nil {
		return reply{}, err
	}
	b.enter(stateUpdating)
	return e.enqueueActivation(b, c, next), nil
}

func (e *Emulator) deleteCABundle(c *call) (reply, error) {
	b, err := targetIn(e.caBundles, c, stateActive, stateFailed)
	if err != nil {
		return reply{}, err
	}
	if users := e.usersOf(b); len(users) > 0 {
		return reply{}, apierror.Conflict.Errorf("CA bundle %q is in use by load balancer %s", *b.config.Name, users[0].id)
	}
	b.enter(stateDeleting)
	return e.enqueue(b.resource, c, work{
		writeTimes: 1,
		complete:   func() error { e.tearDown(b.resource); return nil },
		onFailure:  func() { b.enter(stateFailed) },
	}), nil
}
