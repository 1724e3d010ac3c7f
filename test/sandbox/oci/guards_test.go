package oci

import "testing"

func TestEveryOperationHasPermissions(t *testing.T) {
	for _, served := range everyAPI {
		for _, r := range served.routes {
			if r.method != anyMethod && served.guardOf(r.method, served.prefix+r.pattern) == nil {
				t.Errorf("%s %s%s has no row in permissions.go", r.method, served.prefix, r.pattern)
			}
		}
	}
}
