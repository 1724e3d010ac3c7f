package config

import (
	"fmt"
	"regexp"

	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
)

// childKind describes one of the maps of named children that a load balancer has.
type childKind[T any] struct {
	noun       string
	nameSyntax *regexp.Regexp
}

var (
	nameWithHyphens    = regexp.MustCompile(`^[A-Za-z0-9_-]{1,32}$`)
	nameWithoutHyphens = regexp.MustCompile(`^[A-Za-z0-9_]{1,32}$`)
	longName           = regexp.MustCompile(`^[A-Za-z0-9_-]{1,255}$`)
	identifier         = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,31}$`)

	backendSetKind    = childKind[sdk.BackendSet]{"backend set", nameWithHyphens}
	listenerKind      = childKind[sdk.Listener]{"listener", nameWithHyphens}
	hostnameKind      = childKind[sdk.Hostname]{"hostname", nameWithoutHyphens}
	routingPolicyKind = childKind[sdk.RoutingPolicy]{"routing policy", identifier}
	ruleSetKind       = childKind[sdk.RuleSet]{"rule set", nameWithoutHyphens}
	cipherSuiteKind   = childKind[sdk.SslCipherSuite]{"cipher suite", nameWithoutHyphens}
	certificateKind   = childKind[sdk.Certificate]{"certificate", longName}
)

func (k childKind[T]) get(children map[string]T, name string) (T, error) {
	child, found := children[name]
	if !found {
		return child, apierror.NotFound.Errorf("%s %q does not exist", k.noun, name)
	}
	return child, nil
}

func (k childKind[T]) add(children map[string]T, name string, child T) error {
	if _, found := children[name]; found {
		return apierror.Conflict.Errorf("%s %q already exists", k.noun, name)
	}
	children[name] = child
	return nil
}

func (k childKind[T]) replace(children map[string]T, name string, child T) error {
	if _, err := k.get(children, name); err != nil {
		return err
	}
	children[name] = child
	return nil
}

// remove deletes a child, unless it has users: other children that name it.
func (k childKind[T]) remove(children map[string]T, name string, users []string) error {
	if _, err := k.get(children, name); err != nil {
		return err
	}
	if len(users) > 0 {
		return apierror.Conflict.Errorf("%s %q is in use by %s", k.noun, name, users[0])
	}
	delete(children, name)
	return nil
}

// describeWhere names the children that pass the test, in words fit for a message.
func (k childKind[T]) describeWhere(children map[string]T, test func(T) bool) []string {
	var found []string
	for _, name := range sortedKeys(children) {
		if test(children[name]) {
			found = append(found, fmt.Sprintf("%s %q", k.noun, name))
		}
	}
	return found
}

func (k childKind[T]) checkReference(children map[string]T, name string) error {
	if _, err := k.get(children, name); err != nil {
		return apierror.Invalid.Errorf("%v", err)
	}
	return nil
}

func (k childKind[T]) checkAll(children map[string]T, limit int, check func(T) error) error {
	if len(children) > limit {
		return apierror.LimitExceeded.Errorf("the %s limit of a load balancer is %d", k.noun, limit)
	}
	for _, name := range sortedKeys(children) {
		if !k.nameSyntax.MatchString(name) {
			return apierror.Invalid.Errorf("%s name %q must match %s", k.noun, name, k.nameSyntax)
		}
		if err := check(children[name]); err != nil {
			return fmt.Errorf("%s %q: %w", k.noun, name, err)
		}
	}
	return nil
}

// SortedByName returns the children in a map as a list.
func SortedByName[T any](children map[string]T) []T {
	list := make([]T, 0, len(children))
	for _, name := range sortedKeys(children) {
		list = append(list, children[name])
	}
	return list
}
