package replica

import (
	"slices"
	"testing"
)

func TestEnvironmentWinsOverTheChart(t *testing.T) {
	template := Template{Args: []string{"start", "--log-level=info", "--metrics-address=:8080", "--oci-config-file=/etc/oci/config"}}
	for _, each := range []struct{ env, want []string }{
		{nil, template.Args},
		{
			[]string{"TROUPE_METRICS_ADDRESS=:1", "TROUPE_METRICS_ADDRESS=:2", "TROUPE_LOG_LEVEL=", "OCI_CONFIG_FILE=/own"},
			[]string{"start", "--log-level=info", "--metrics-address=:2", "--oci-config-file=/own"},
		},
		{
			[]string{"TROUPE_OCI_CONFIG_FILE=/chosen", "OCI_CONFIG_FILE=/own"},
			[]string{"start", "--log-level=info", "--metrics-address=:8080", "--oci-config-file=/chosen"},
		},
	} {
		if got := template.ArgsUnder(each.env); !slices.Equal(got, each.want) {
			t.Errorf("under %q: got %q, want %q", each.env, got, each.want)
		}
	}
}
