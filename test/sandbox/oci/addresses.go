package oci

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

const (
	maxReservedIPs       = 16
	maxAddressesPerRange = 4096
)

// ReservedIP is an address that a new load balancer can ask for by its OCID.
type ReservedIP struct {
	ID      string `json:"id"`
	Address string `json:"address"`
}

// lease is an IPv4 address that a load balancer holds from the start of creation to the end of deletion.
type lease struct {
	address    netip.Addr
	isPrivate  bool
	reservedID string
	isSpare    bool
}

// reservation is a lease that outlives its load balancer.
type reservation struct {
	lease
	subnetID string // Empty if it is public.
	settings ReservedIPSettings
}

// ReservedIPSettings is what an administrator has done with a reserved IP. Each starts as the zero value.
type ReservedIPSettings struct {
	Missing bool `json:"missing,omitempty"`
	// AssignedElsewhere gives it to something that is not a load balancer.
	AssignedElsewhere bool `json:"assignedElsewhere,omitempty"`
	// CompartmentID is that of its subnet, or else of Options, by default.
	CompartmentID string `json:"compartmentId,omitempty"`
}

// SetReservedIP replaces the settings of a public or private one. A load balancer that has it keeps it.
func (e *Emulator) SetReservedIP(id string, settings ReservedIPSettings) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	at := slices.IndexFunc(e.addresses.reservations, func(r reservation) bool { return r.reservedID == id })
	if at < 0 {
		return fmt.Errorf("there is no reserved IP %q", id)
	}
	e.addresses.reservations[at].settings = settings
	return nil
}

func (r reservation) asReservedIP() ReservedIP { return ReservedIP{r.reservedID, r.address.String()} }

type addressBook struct {
	// Freed addresses go to the back, so a replaced load balancer never keeps its address by luck.
	freePublic, freePrivate, freeSpare []netip.Addr
	reservations                       []reservation
	reservedInUse                      map[string]bool
}

func newAddressBook(options Options, newID func() string) addressBook {
	book := addressBook{
		freePublic:    hostAddresses(options.PublicRange, maxAddressesPerRange),
		freePrivate:   hostAddresses(options.PrivateRange, maxAddressesPerRange),
		freeSpare:     hostAddresses(options.SparePublicRange, maxAddressesPerRange),
		reservedInUse: map[string]bool{},
	}
	for _, address := range hostAddresses(options.ReservedRange, maxReservedIPs) {
		book.reservations = append(book.reservations, reservation{lease: lease{address: address, reservedID: newID()}})
	}
	return book
}

// hostAddresses leaves out the network and broadcast addresses of the range.
func hostAddresses(block netip.Prefix, limit int) []netip.Addr {
	var addresses []netip.Addr
	for a := block.Masked().Addr().Next(); block.Contains(a.Next()) && len(addresses) < limit; a = a.Next() {
		addresses = append(addresses, a)
	}
	return addresses
}

func (b *addressBook) reservedPublic() (ips []ReservedIP) {
	for _, r := range b.reservations {
		if !r.isPrivate && !r.settings.Missing {
			ips = append(ips, r.asReservedIP())
		}
	}
	return ips
}

// reservePrivate goes down from the top of the block, away from the addresses of interfaces.
func (b *addressBook) reservePrivate(id, subnetID string, block netip.Prefix) (ReservedIP, error) {
	for _, address := range slices.Backward(hostAddresses(block, maxAddressesPerRange)[1:]) {
		if !slices.ContainsFunc(b.reservations, func(r reservation) bool { return r.address == address }) {
			made := reservation{lease: lease{address: address, isPrivate: true, reservedID: id}, subnetID: subnetID}
			b.reservations = append(b.reservations, made)
			return made.asReservedIP(), nil
		}
	}
	return ReservedIP{}, apierror.LimitExceeded.Errorf("subnet %s has no address left", subnetID)
}

func (b *addressBook) reservation(id string) (found reservation, exists bool) {
	return b.find(func(r reservation) bool { return r.reservedID == id })
}

func (b *addressBook) publicAt(address string) (found reservation, exists bool) {
	return b.find(func(r reservation) bool { return !r.isPrivate && r.address.String() == address })
}

func (b *addressBook) find(matches func(reservation) bool) (found reservation, exists bool) {
	at := slices.IndexFunc(b.reservations, func(r reservation) bool { return !r.settings.Missing && matches(r) })
	if at < 0 {
		return reservation{}, false
	}
	return b.reservations[at], true
}

// lease gives one address for each entry of arePrivate: a reserved one if one is named, and else any.
func (b *addressBook) lease(subnetID string, reserved []sdk.ReservedIp, arePrivate ...bool) (leases []lease, err error) {
	named, err := b.resolve(subnetID, reserved, arePrivate)
	if err != nil {
		return nil, err
	}
	for _, isPrivate := range arePrivate {
		next, isReserved := named[isPrivate]
		if isReserved {
			b.reservedInUse[next.reservedID] = true
		} else if next, err = b.leaseEphemeral(isPrivate); err != nil {
			b.release(leases)
			return nil, err
		}
		leases = append(leases, next)
	}
	return leases, nil
}

// resolve returns the reserved addresses by whether they are private.
func (b *addressBook) resolve(subnetID string, reserved []sdk.ReservedIp, arePrivate []bool) (map[bool]lease, error) {
	named := map[bool]lease{}
	for _, ip := range reserved {
		if ip.Id == nil {
			return nil, apierror.Invalid.Errorf("each entry of reservedIps needs an id")
		}
		r, exists := b.reservation(*ip.Id)
		switch _, isSecond := named[r.isPrivate]; {
		case strings.HasPrefix(*ip.Id, "ocid1.ipv6."):
			return nil, apierror.NotEmulated("reserved IPv6 addresses")
		case !exists:
			return nil, apierror.NotFound.Errorf("reserved IP %s does not exist", *ip.Id)
		case isSecond:
			return nil, apierror.Invalid.Errorf("reservedIps takes at most one public and one private address")
		case !slices.Contains(arePrivate, r.isPrivate):
			return nil, apierror.Invalid.Errorf("reserved IP %s is not of a kind that this load balancer takes", *ip.Id)
		case r.isPrivate && r.subnetID != subnetID:
			return nil, apierror.Invalid.Errorf("reserved IP %s is in another subnet", *ip.Id)
		case b.reservedInUse[*ip.Id] || r.settings.AssignedElsewhere:
			return nil, apierror.Conflict.Errorf("reserved IP %s is in use", *ip.Id)
		}
		named[r.isPrivate] = r.lease
	}
	return named, nil
}

func (b *addressBook) leaseEphemeral(isPrivate bool) (lease, error) {
	free := b.free(lease{isPrivate: isPrivate})
	isSpare := len(*free) == 0 && !isPrivate
	if isSpare {
		free = &b.freeSpare
	}
	if len(*free) == 0 {
		return lease{}, apierror.LimitExceeded.Errorf("no address is free for another load balancer")
	}
	address := (*free)[0]
	*free = (*free)[1:]
	return lease{address: address, isPrivate: isPrivate, isSpare: isSpare}, nil
}

func (b *addressBook) release(leases []lease) {
	for _, ended := range leases {
		if ended.reservedID != "" {
			delete(b.reservedInUse, ended.reservedID)
			continue
		}
		free := b.free(ended)
		*free = append(*free, ended.address)
	}
}

func (b *addressBook) free(like lease) *[]netip.Addr {
	switch {
	case like.isPrivate:
		return &b.freePrivate
	case like.isSpare:
		return &b.freeSpare
	default:
		return &b.freePublic
	}
}
