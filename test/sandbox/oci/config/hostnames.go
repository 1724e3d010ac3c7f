package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/opposite"
)

const (
	maxHostnameLength = 255
	shortNameLength   = 16
)

var dnsName = regexp.MustCompile(`^[A-Za-z0-9-]{1,63}(\.[A-Za-z0-9-]{1,63})*$`)

// Hostname returns one virtual hostname.
func (c *Config) Hostname(name string) (sdk.Hostname, error) {
	return hostnameKind.get(c.Hostnames, name)
}

// CreateHostname adds a virtual hostname.
func (c *Config) CreateHostname(details sdk.CreateHostnameDetails) error {
	return hostnameKind.add(c.Hostnames, *details.Name, sdk.Hostname(details))
}

// UpdateHostname replaces a virtual hostname.
func (c *Config) UpdateHostname(name string, details sdk.UpdateHostnameDetails) error {
	setDefault(&details.Hostname, "")
	return hostnameKind.replace(c.Hostnames, name, sdk.Hostname{Name: &name, Hostname: details.Hostname})
}

// DeleteHostname removes a virtual hostname that no listener uses.
func (c *Config) DeleteHostname(name string) error {
	users := listenerKind.describeWhere(c.Listeners, func(listener sdk.Listener) bool {
		return slices.Contains(listener.HostnameNames, name)
	})
	return hostnameKind.remove(c.Hostnames, name, users)
}

func checkHostname(hostname sdk.Hostname) error {
	pattern := *hostname.Hostname
	fixedPart, hasLeadingWildcard := strings.CutPrefix(pattern, "*.")
	if !hasLeadingWildcard {
		fixedPart = strings.TrimSuffix(pattern, ".*")
	}
	return cmp.Or(
		requireRange("the length of hostname", len(pattern), 1, maxHostnameLength),
		require(dnsName.MatchString(fixedPart), "%q must be a DNS name, with * as its first or last label at most", pattern),
	)
}

func (c *Config) objectToLongHostnameNames() (objections []string) {
	if !c.Opposites.On(opposite.ShortHostnameNames) {
		return nil
	}
	object := func(place string, names []string) {
		for _, name := range names {
			if len(name) > shortNameLength {
				objections = append(objections, fmt.Sprintf("%s %q is longer than %d characters", place, name, shortNameLength))
			}
		}
	}
	object("hostname name", sortedKeys(c.Hostnames))
	for _, listener := range SortedByName(c.Listeners) {
		object(fmt.Sprintf("listener %q: hostnameNames:", *listener.Name), listener.HostnameNames)
	}
	return objections
}
