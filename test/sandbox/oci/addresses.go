package oci

import (
	"net/netip"
	"slices"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

const (
	maxReservedIPs       = 16
	maxAddressesPerRange = 4096
)

// ReservedIP is a public address that a new load balancer can ask for by its OCID.
type ReservedIP struct {
	ID      string `json:"id"`
	Address string `json:"address"`
}

// lease is the address that a load balancer holds from the start of creation to the end of deletion.
type lease struct {
	address    netip.Addr
	isPrivate  bool
	reservedID string
}

type addressBook struct {
	// Freed addresses go to the back, so a replaced load balancer never keeps its address by luck.
	freePublic, freePrivate []netip.Addr
	reserved                []ReservedIP
	reservedInUse           map[string]bool
}

func newAddressBook(options Options, newID func() string) addressBook {
	book := addressBook{
		freePublic:    hostAddresses(options.PublicRange, maxAddressesPerRange),
		freePrivate:   hostAddresses(options.PrivateRange, maxAddressesPerRange),
		reservedInUse: map[string]bool{},
	}
	for _, address := range hostAddresses(options.ReservedRange, maxReservedIPs) {
		book.reserved = append(book.reserved, ReservedIP{ID: newID(), Address: address.String()})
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

func (b *addressBook) lease(isPrivate bool, wanted []sdk.ReservedIp) (lease, error) {
	switch {
	case len(wanted) == 0:
		return b.leaseEphemeral(isPrivate)
	case len(wanted) > 1 || wanted[0].Id == nil:
		return lease{}, apierror.Invalid.Errorf("reservedIps takes one entry, with an id")
	default:
		return b.leaseReserved(isPrivate, *wanted[0].Id)
	}
}

func (b *addressBook) leaseEphemeral(isPrivate bool) (lease, error) {
	free := b.free(isPrivate)
	if len(*free) == 0 {
		return lease{}, apierror.LimitExceeded.Errorf("no address is free for another load balancer")
	}
	address := (*free)[0]
	*free = (*free)[1:]
	return lease{address: address, isPrivate: isPrivate}, nil
}

func (b *addressBook) leaseReserved(isPrivate bool, id string) (lease, error) {
	index := slices.IndexFunc(b.reserved, func(ip ReservedIP) bool { return ip.ID == id })
	switch {
	case index < 0:
		return lease{}, apierror.NotFound.Errorf("reserved IP %s does not exist", id)
	case isPrivate:
		return lease{}, apierror.Invalid.Errorf("a private load balancer cannot have a reserved public IP")
	case b.reservedInUse[id]:
		return lease{}, apierror.Conflict.Errorf("reserved IP %s is in use", id)
	}
	b.reservedInUse[id] = true
	return lease{address: netip.MustParseAddr(b.reserved[index].Address), reservedID: id}, nil
}

func (b *addressBook) release(ended lease) {
	if ended.reservedID != "" {
		delete(b.reservedInUse, ended.reservedID)
		return
	}
	free := b.free(ended.isPrivate)
	*free = append(*free, ended.address)
}

func (b *addressBook) free(isPrivate bool) *[]netip.Addr {
	if isPrivate {
		return &b.freePrivate
	}
	return &b.freePublic
}
