package config

import (
	"slices"
	"strings"

	"troupe/test/sandbox/oci/apierror"
)

// These checks return nil or a refusal, so that cmp.Or picks the first refusal from a list of them.

const maxPort = 65535

func require(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return apierror.Invalid.Errorf(format, args...)
}

func requireRange(field string, value, lowest, highest int) error {
	return require(lowest <= value && value <= highest,
		"%s must be between %d and %d, not %d", field, lowest, highest, value)
}

func requireOneOf[Text ~string](field string, value Text, allowed ...Text) error {
	return require(slices.Contains(allowed, value), "%s must be one of %v, not %q", field, allowed, value)
}

func requireDistinct(what string, values []string) error {
	seen := map[string]bool{}
	for _, value := range values {
		if seen[value] {
			return apierror.Invalid.Errorf("%s %q appears twice", what, value)
		}
		seen[value] = true
	}
	return nil
}

func requireOCIDs(field string, ids ...string) error {
	for _, id := range ids {
		if !strings.HasPrefix(id, "ocid1.") {
			return apierror.Invalid.Errorf("%s: %q is not an OCID", field, id)
		}
	}
	return requireDistinct(field+":", ids)
}

// notEmulatedIf keeps a feature that the emulator lacks from being stored and then ignored.
func notEmulatedIf(used bool, feature string) error {
	if used {
		return apierror.NotEmulated(feature)
	}
	return nil
}
