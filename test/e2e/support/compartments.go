package support

import (
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/oracle/oci-go-sdk/v65/certificatesmanagement"
)

// OwnCompartment is one that no other test uses.
func (s *Scenario) OwnCompartment() string { return "ocid1.compartment.oc1.." + s.Namespace }

// CABundles names those of the test's own compartment in the Certificates service, less the deleted ones.
func (s *Scenario) CABundles() (names []string) {
	s.Helper()
	for query := (url.Values{"compartmentId": {s.OwnCompartment()}}); ; {
		header, body, err := s.Sandbox.CallCertificatesAPI(http.MethodGet, "/caBundles?"+query.Encode(), nil)
		s.Must(err)
		var page certificatesmanagement.CaBundleCollection
		s.Must(json.Unmarshal(body, &page))
		for _, bundle := range page.Items {
			if bundle.LifecycleState != certificatesmanagement.CaBundleLifecycleStateDeleted {
				names = append(names, *bundle.Name)
			}
		}
		if query.Set("page", header.Get("opc-next-page")); query.Get("page") == "" {
			return names
		}
	}
}
