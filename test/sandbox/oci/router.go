package oci

import (
	"strings"

	"troupe/test/sandbox/oci/apierror"
)

// The versions of the APIs, with which their paths start.
const (
	apiPrefix          = "/20170115"
	corePrefix         = "/20160918"
	networkPrefix      = "/20200501"
	certificatesPrefix = "/20210224"
	firewallPrefix     = "/20210930"
	loggingPrefix      = "/20200531"
	identityPrefix     = "/20160918"
	limitsPrefix       = "/20190729"
)

// api is the operations of one service, and the permissions that they need.
type api struct {
	prefix string
	routes []route
	guards []guard
}

var (
	loadBalancerAPI = &api{apiPrefix, routes, loadBalancerGuards}
	coreAPI         = &api{corePrefix, coreRoutes, coreGuards}
	networkAPI      = &api{networkPrefix, networkRoutes, networkGuards}
	certificatesAPI = &api{certificatesPrefix, certificatesRoutes, certificatesGuards}
	firewallAPI     = &api{firewallPrefix, firewallRoutes, firewallGuards}
	loggingAPI      = &api{loggingPrefix, loggingRoutes, loggingGuards}
	identityAPI     = &api{identityPrefix, identityRoutes, identityGuards}
	limitsAPI       = &api{limitsPrefix, limitsRoutes, limitsGuards}

	everyAPI = []*api{loadBalancerAPI, coreAPI, networkAPI, certificatesAPI, firewallAPI, loggingAPI, identityAPI, limitsAPI}
)

// operation answers one call. The emulator is locked while it runs.
type operation func(*Emulator, *call) (reply, error)

// route is like a pattern of http.ServeMux, which would not do here: it redirects an untidy path,
// and its errors are not JSON.
type route struct {
	method, pattern string
	operation       operation
}

const anyMethod = "*"

func (e *Emulator) dispatch(c *call) (reply, error) {
	pathIsKnown := false
	for _, served := range c.apis {
		for _, r := range served.routes {
			values, matches := matchPath(served.prefix+r.pattern, c.URL.Path)
			pathIsKnown = pathIsKnown || matches
			if matches && (r.method == c.Method || r.method == anyMethod) {
				return e.follow(served, r, values, c)
			}
		}
	}
	if pathIsKnown {
		return reply{}, apierror.MethodNotAllowed.Errorf("%s does not take %s", c.URL.Path, c.Method)
	}
	return reply{}, apierror.NotFound.Errorf("the API has no path %s", c.URL.Path)
}

func (e *Emulator) follow(served *api, r route, pathValues map[string]string, c *call) (reply, error) {
	for name, value := range pathValues {
		c.SetPathValue(name, value)
	}
	if r.method == anyMethod { // It is not emulated, and says so to anyone.
		return r.operation(e, c)
	}
	if err := e.authorize(served, c); err != nil {
		return reply{}, err
	}
	return e.runOnce(r.operation, c)
}

// matchPath reads {name} in a pattern as one segment, and a final "..." as any number of them.
func matchPath(pattern, path string) (values map[string]string, matches bool) {
	pattern, isPrefix := strings.CutSuffix(pattern, "/...")
	wanted, segments := strings.Split(pattern, "/"), strings.Split(path, "/")
	if len(segments) < len(wanted) || (len(segments) > len(wanted) && !isPrefix) {
		return nil, false
	}
	values = map[string]string{}
	for i, want := range wanted {
		if strings.HasPrefix(want, "{") && segments[i] != "" {
			values[strings.Trim(want, "{}")] = segments[i]
		} else if want != segments[i] {
			return nil, false
		}
	}
	return values, true
}
