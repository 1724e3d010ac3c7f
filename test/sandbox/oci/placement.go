package oci

import (
	"cmp"
	"slices"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/config"
)

// This file holds a load balancer of either kind to what its subnets and groups allow.

func (e *Emulator) checkNewPlacement(wanted config.Placement) error {
	for _, id := range wanted.SubnetIDs {
		switch {
		case e.subnet(id).Missing:
			return errNotAuthorized
		case e.isHostSubnet(id):
			return apierror.NotEmulated("load balancers in the subnet of the Pods or the Nodes")
		case !wanted.IsPrivate && e.subnet(id).ProhibitPublicIPOnVNIC:
			return apierror.Invalid.Errorf("subnet %s is private, so a public load balancer cannot be in it", id)
		}
	}
	return e.checkPlacement(config.Placement{}, wanted)
}

// checkAvailabilityDomains is for a load balancer, whose standby needs another domain if it is public.
func (e *Emulator) checkAvailabilityDomains(wanted config.Placement) error {
	first := e.subnet(wanted.SubnetIDs[0]).AvailabilityDomain
	last := e.subnet(wanted.SubnetIDs[len(wanted.SubnetIDs)-1]).AvailabilityDomain
	if areRegional, areApart := first+last == "", first != "" && last != "" && first != last; wanted.IsPrivate || areRegional || areApart {
		return nil
	}
	return apierror.Invalid.Errorf("a public load balancer needs a regional subnet, or two subnets in different availability domains")
}

// checkPlacement lets a load balancer keep what it has.
func (e *Emulator) checkPlacement(current, wanted config.Placement) error {
	joining := slices.DeleteFunc(slices.Clone(wanted.GroupIDs), func(id string) bool { return slices.Contains(current.GroupIDs, id) })
	return cmp.Or(e.checkGroupsAreAvailable(joining), e.checkIPv6(current, wanted))
}

func (e *Emulator) checkIPv6(current, wanted config.Placement) error {
	for _, id := range wanted.SubnetIDs {
		if wanted.HasIPv6 && !current.HasIPv6 && e.subnet(id).WithoutIPv6 {
			return apierror.Invalid.Errorf("subnet %s has no IPv6 prefix", id)
		}
	}
	if _, block := e.network.BlocksOf(wanted.SubnetIDs[0]); wanted.IPv6Block.IsValid() && wanted.IPv6Block != block {
		return apierror.Invalid.Errorf("%s is not a prefix of subnet %s", wanted.IPv6Block, wanted.SubnetIDs[0])
	}
	return nil
}
