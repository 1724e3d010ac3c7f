// Package oci emulates OCI's Load Balancer and Network Load Balancer services: their REST APIs, and
// load balancers that carry real traffic. docs/emulator.md lists what it covers and what it assumes.
//
// This package is the control plane. A request passes through api.go to one of operations.go; a
// mutation then waits in its load balancer's queue (work_requests.go), and at the end of its turn
// changes the configuration (package config) and the data plane (package traffic) together. The files
// named network_* hold what the Network Load Balancer does differently. The services around a load
// balancer start at core_operations.go, ca_bundles.go, firewalls.go, logs.go, identity.go and
// service_limits.go. permissions.go says what each operation needs of package iam.
package oci

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"troupe/test/sandbox/oci/certificates"
	"troupe/test/sandbox/oci/health"
	"troupe/test/sandbox/oci/iam"
	"troupe/test/sandbox/oci/opposite"
	"troupe/test/sandbox/oci/signature"
	"troupe/test/sandbox/oci/vcn"
)

const (
	defaultRegion      = "us-phoenix-1"
	defaultCompartment = "ocid1.compartment.oc1..default"
	consoleCaller      = "console"
)

var (
	defaultSubnetRange = netip.MustParsePrefix("127.78.0.0/16")
	defaultIPv6Range   = netip.MustParsePrefix("2001:db8:1::/48")
)

// Options configures an Emulator.
type Options struct {
	// WriteTime is how long one change to a load balancer takes.
	WriteTime time.Duration
	// Load balancers listen on addresses from these ranges, which must all be local.
	PublicRange, PrivateRange, ReservedRange netip.Prefix
	// SparePublicRange, if set, is drawn on only while no address of PublicRange is free.
	SparePublicRange netip.Prefix
	// SubnetRange is the local /16 that they reach backends from. By default it is one on loopback.
	SubnetRange netip.Prefix
	// IPv6Range is the /48 that subnets get their IPv6 blocks from. It carries traffic only if it is local.
	IPv6Range netip.Prefix
	// HostSubnets hold the Pods and the Nodes.
	HostSubnets []HostSubnet
	// CompartmentID holds what no call has made: the VCN, subnets, log groups, and the groups of an administrator.
	CompartmentID string
	// HasHost says where a health check may be sent. A backend elsewhere fails. By default, only to loopback.
	HasHost func(netip.Addr) bool
	// Region appears in OCIDs.
	Region string
}

// Emulator is one region of one tenancy. It is safe for concurrent use.
type Emulator struct {
	region        string
	compartmentID string
	created       time.Time
	hostSubnets   []HostSubnet
	keys          signature.Keyring
	certificates  *certificates.Service
	health        *health.Environment
	network       *vcn.Network
	opposites     opposite.Board
	throttle      throttle
	faults        faultList
	journal       journal
	closed        chan struct{}

	mutex                sync.Mutex // Guards the fields below and all that they point to.
	writeTime            time.Duration
	tenancy              *iam.Tenancy
	serviceLimits        map[string]map[string]int // By compartment, then by name.
	addresses            addressBook
	limits               map[string]Limits // By compartment.
	resources            []*resource       // Of every kind, oldest first. Deleted ones stay.
	loadBalancers        []*loadBalancer
	networkLoadBalancers []*networkLoadBalancer
	caBundles            []*caBundle
	leafCertificates     []*leafCertificate
	securityGroups       []*securityGroup
	firewalls            []*firewall
	logs                 []*serviceLog
	subnets              map[string]*subnet
	blockedPaths         map[string]string // By the id of a firewall's policy.
	rulesMade            int               // Numbers the security rules.
	workRequests         map[string]*workRequest
	retryTokens          map[string]retryRecord
}

// New returns an emulator with no load balancers and no API keys.
func New(options Options) *Emulator {
	if options.HasHost == nil {
		options.HasHost = netip.Addr.IsLoopback
	}
	e := &Emulator{
		health:        health.NewEnvironment(options.HasHost),
		network:       vcn.New(cmp.Or(options.SubnetRange, defaultSubnetRange), cmp.Or(options.IPv6Range, defaultIPv6Range)),
		compartmentID: cmp.Or(options.CompartmentID, defaultCompartment),
		created:       time.Now(),
		hostSubnets:   options.HostSubnets,
		tenancy:       iam.NewTenancy(),
		serviceLimits: map[string]map[string]int{},
		subnets:       map[string]*subnet{},
		blockedPaths:  map[string]string{},
		region:        cmp.Or(options.Region, defaultRegion),
		closed:        make(chan struct{}),
		writeTime:     options.WriteTime,
		limits:        map[string]Limits{},
		workRequests:  map[string]*workRequest{},
		retryTokens:   map[string]retryRecord{},
	}
	e.addresses = newAddressBook(options, func() string { return e.newOCID("publicip") })
	e.certificates = certificates.NewService(e.newOCID)
	for _, s := range options.HostSubnets {
		e.network.AddHostSubnet(s.ID, s.Block)
		e.subnet(s.ID).hostsListID = e.newOCID("securitylist")
	}
	return e
}

// Keyring holds the keys and security tokens that SignedAPI accepts. Writes, Reads and faults
// know the holder of each by its Caller.
func (e *Emulator) Keyring() *signature.Keyring { return &e.keys }

// Certificates holds what load balancers see of the Certificates service.
func (e *Emulator) Certificates() *certificates.Service { return e.certificates }

// SignedAPI serves the load balancers under /20170115/ and the VCN under /20160918/, as OCI's host iaas does.
func (e *Emulator) SignedAPI() http.Handler { return e.signedAPI(loadBalancerAPI, coreAPI) }

// SignedNetworkAPI serves the paths under /20200501/. It and each API below has a host of its own.
func (e *Emulator) SignedNetworkAPI() http.Handler { return e.signedAPI(networkAPI) }

// SignedCertificatesAPI serves the certificates and CA bundles under /20210224/.
func (e *Emulator) SignedCertificatesAPI() http.Handler { return e.signedAPI(certificatesAPI) }

// SignedFirewallAPI serves the web application firewalls under /20210930/.
func (e *Emulator) SignedFirewallAPI() http.Handler { return e.signedAPI(firewallAPI) }

// SignedLoggingAPI serves the logs under /20200531/.
func (e *Emulator) SignedLoggingAPI() http.Handler { return e.signedAPI(loggingAPI) }

// SignedIdentityAPI serves compartments, policies, users and groups under /20160918/.
func (e *Emulator) SignedIdentityAPI() http.Handler { return e.signedAPI(identityAPI) }

// SignedLimitsAPI serves the tenancy's limits under /20190729/.
func (e *Emulator) SignedLimitsAPI() http.Handler { return e.signedAPI(limitsAPI) }

// UnsignedAPI serves the paths of them all to the caller "console", with no signature and no faults.
func (e *Emulator) UnsignedAPI() http.Handler { return http.HandlerFunc(e.serveUnsigned) }

// Writes returns every attempt at a mutation, refused ones too, in the order they were answered.
func (e *Emulator) Writes() []Write { return e.journal.allWrites() }

// Reads returns the newest few thousand signed requests that change nothing.
func (e *Emulator) Reads() []Write { return e.journal.newestReads() }

// LoadBalancers returns each load balancer that is not DELETED, as GET returns it, oldest first.
func (e *Emulator) LoadBalancers() []json.RawMessage {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return viewsOf(e.loadBalancers, (*loadBalancer).view)
}

// NetworkLoadBalancers is the same for network load balancers.
func (e *Emulator) NetworkLoadBalancers() []json.RawMessage {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return viewsOf(e.networkLoadBalancers, (*networkLoadBalancer).view)
}

func viewsOf[Kind anyKind, View any](all []Kind, view func(Kind) View) []json.RawMessage {
	views := []json.RawMessage{}
	for _, found := range undeleted(all) {
		views = append(views, encode(view(found)))
	}
	return views
}

// ReservedIPs returns the reserved public IPs of the tenancy, in use or not.
func (e *Emulator) ReservedIPs() []ReservedIP {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.addresses.reservedPublic()
}

// SetWriteTime changes how long a change takes, for those under way too. So a test can hold work
// requests with a long time, and release them with a short one.
func (e *Emulator) SetWriteTime(writeTime time.Duration) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.writeTime = writeTime
	for _, lb := range e.resources {
		e.advance(lb)
	}
}

// Inject adds a fault. A request meets only the oldest fault that matches it.
func (e *Emulator) Inject(fault Fault) error { return e.faults.add(fault) }

// ClearFaults removes every fault.
func (e *Emulator) ClearFaults() {
	e.faults.clear()
	e.network.OpenAll()
}

// Close stops all traffic and abandons unfinished work requests.
func (e *Emulator) Close() {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.isClosed() {
		return
	}
	close(e.closed)
	for _, lb := range e.resources {
		lb.stopTimer()
		lb.stopTraffic()
	}
}

func (e *Emulator) isClosed() bool {
	select {
	case <-e.closed:
		return true
	default:
		return false
	}
}

func (e *Emulator) newOCID(resourceType string) string {
	return fmt.Sprintf("ocid1.%s.oc1.%s.aaaaaaaa%s%s", resourceType, e.region, randomID(), randomID())
}

func randomID() string { return strings.ToLower(rand.Text()) }

// encode marshals the emulator's own values, which cannot fail.
func encode(value any) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
