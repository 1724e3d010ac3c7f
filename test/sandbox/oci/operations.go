package oci

import (
	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"

	"troupe/test/sandbox/oci/apierror"
	"troupe/test/sandbox/oci/config"
)

const (
	lbPath  = "/loadBalancers/{id}"
	setPath = lbPath + "/backendSets/{set}"
)

// routes is the whole Load Balancer API. A new kind of child needs its edits in package config, and rows here.
var routes = []route{
	{"POST", "/loadBalancers", (*Emulator).createLoadBalancer},
	{"GET", "/loadBalancers", (*Emulator).listLoadBalancers},
	{"GET", lbPath, (*Emulator).getLoadBalancer},
	{"PUT", lbPath, write("UpdateLoadBalancer", (*config.Config).Update)},
	{"DELETE", lbPath, (*Emulator).deleteLoadBalancer},
	{"PUT", lbPath + "/updateShape", write("UpdateLoadBalancerShape", (*config.Config).UpdateShape)},
	{"PUT", lbPath + "/networkSecurityGroups", write("UpdateNetworkSecurityGroups", (*config.Config).UpdateSecurityGroups)},

	{"GET", lbPath + "/workRequests", (*Emulator).listWorkRequests},
	{"GET", "/loadBalancerWorkRequests/{id}", (*Emulator).getWorkRequest},

	{"POST", lbPath + "/listeners", write("CreateListener", (*config.Config).CreateListener)},
	{"PUT", lbPath + "/listeners/{name}", writeTo("name", "UpdateListener", (*config.Config).UpdateListener)},
	{"DELETE", lbPath + "/listeners/{name}", remove("name", "DeleteListener", (*config.Config).DeleteListener)},

	{"POST", lbPath + "/hostnames", write("CreateHostname", (*config.Config).CreateHostname)},
	{"GET", lbPath + "/hostnames", read(listHostnames)},
	{"GET", lbPath + "/hostnames/{name}", readChild("name", (*config.Config).Hostname)},
	{"PUT", lbPath + "/hostnames/{name}", writeTo("name", "UpdateHostname", (*config.Config).UpdateHostname)},
	{"DELETE", lbPath + "/hostnames/{name}", remove("name", "DeleteHostname", (*config.Config).DeleteHostname)},

	{"POST", lbPath + "/backendSets", write("CreateBackendSet", (*config.Config).CreateBackendSet)},
	{"GET", lbPath + "/backendSets", read(listBackendSets)},
	{"GET", setPath, readChild("set", (*config.Config).BackendSet)},
	{"PUT", setPath, writeTo("set", setUpdate, (*config.Config).UpdateBackendSet)},
	{"DELETE", setPath, remove("set", "DeleteBackendSet", (*config.Config).DeleteBackendSet)},
	{"GET", setPath + "/healthChecker", readChild("set", getHealthChecker)},
	{"PUT", setPath + "/healthChecker", writeTo("set", "UpdateHealthChecker", (*config.Config).UpdateHealthChecker)},

	{"POST", setPath + "/backends", writeTo("set", "CreateBackend", (*config.Config).CreateBackend)},
	{"GET", setPath + "/backends", readChild("set", listBackends)},
	{"GET", setPath + "/backends/{name}", read(getBackend)},
	{"PUT", setPath + "/backends/{name}", writeWithCall("UpdateBackend", updateBackend)},
	{"DELETE", setPath + "/backends/{name}", mutate("DeleteBackend", deleteBackend)},

	{"GET", lbPath + "/health", readHealth((*loadBalancer).overallHealth)},
	{"GET", setPath + "/health", readHealth((*loadBalancer).setHealth)},
	{"GET", setPath + "/backends/{name}/health", readHealth((*loadBalancer).backendHealth)},

	{"POST", lbPath + "/routingPolicies", write("CreateRoutingPolicy", (*config.Config).CreateRoutingPolicy)},
	{"GET", lbPath + "/routingPolicies", (*Emulator).listRoutingPolicies},
	{"GET", lbPath + "/routingPolicies/{name}", readChild("name", (*config.Config).RoutingPolicy)},
	{"PUT", lbPath + "/routingPolicies/{name}", writeTo("name", "UpdateRoutingPolicy", (*config.Config).UpdateRoutingPolicy)},
	{"DELETE", lbPath + "/routingPolicies/{name}", remove("name", "DeleteRoutingPolicy", (*config.Config).DeleteRoutingPolicy)},

	{"POST", lbPath + "/ruleSets", write("CreateRuleSet", (*config.Config).CreateRuleSet)},
	{"GET", lbPath + "/ruleSets", read(listRuleSets)},
	{"GET", lbPath + "/ruleSets/{name}", readChild("name", (*config.Config).RuleSet)},
	{"PUT", lbPath + "/ruleSets/{name}", writeTo("name", "UpdateRuleSet", (*config.Config).UpdateRuleSet)},
	{"DELETE", lbPath + "/ruleSets/{name}", remove("name", "DeleteRuleSet", (*config.Config).DeleteRuleSet)},

	{"POST", lbPath + "/certificates", write("CreateCertificate", (*config.Config).CreateCertificate)},
	{"GET", lbPath + "/certificates", read(listCertificates)},
	{"DELETE", lbPath + "/certificates/{name}", remove("name", "DeleteCertificate", (*config.Config).DeleteCertificate)},

	{"POST", lbPath + "/sslCipherSuites", write("CreateSSLCipherSuite", (*config.Config).CreateCipherSuite)},
	{"GET", lbPath + "/sslCipherSuites", read(listCipherSuites)},
	{"GET", lbPath + "/sslCipherSuites/{name}", readChild("name", (*config.Config).CipherSuite)},
	{"PUT", lbPath + "/sslCipherSuites/{name}", writeTo("name", "UpdateSSLCipherSuite", (*config.Config).UpdateCipherSuite)},
	{"DELETE", lbPath + "/sslCipherSuites/{name}", remove("name", "DeleteSSLCipherSuite", (*config.Config).DeleteCipherSuite)},

	notEmulated(lbPath+"/listeners/{name}/rules", "the list of a listener's rules"),
	notEmulated(lbPath+"/pathRouteSets/...", "path route sets"),
	notEmulated(lbPath+"/changeCompartment", "moving between compartments"),
	notEmulated("/loadBalancerHealths", "the list of health summaries"),
	notEmulated("/loadBalancerPolicies", "the list of policies"),
	notEmulated("/loadBalancerProtocols", "the list of protocols"),
	notEmulated("/loadBalancerShapes", "the list of shapes"),
}

func notEmulated(pattern, feature string) route {
	return route{anyMethod, pattern, func(*Emulator, *call) (reply, error) {
		return reply{}, apierror.NotEmulated(feature)
	}}
}

func listHostnames(current *config.Config, _ *call) (any, error) {
	return config.SortedByName(current.Hostnames), nil
}

func listBackendSets(current *config.Config, _ *call) (any, error) {
	return config.SortedByName(current.BackendSets), nil
}

func listRuleSets(current *config.Config, _ *call) (any, error) {
	return config.SortedByName(current.RuleSets), nil
}

func listCertificates(current *config.Config, _ *call) (any, error) {
	return config.SortedByName(current.Certificates), nil
}

func listCipherSuites(current *config.Config, _ *call) (any, error) {
	return config.SortedByName(current.SslCipherSuites), nil
}

func getHealthChecker(current *config.Config, setName string) (*sdk.HealthChecker, error) {
	set, err := current.BackendSet(setName)
	return set.HealthChecker, err
}

func listBackends(current *config.Config, setName string) ([]sdk.Backend, error) {
	set, err := current.BackendSet(setName)
	return set.Backends, err
}

func getBackend(current *config.Config, c *call) (any, error) {
	return current.Backend(c.PathValue("set"), c.PathValue("name"))
}

func updateBackend(draft *config.Config, c *call, details sdk.UpdateBackendDetails) error {
	return draft.UpdateBackend(c.PathValue("set"), c.PathValue("name"), details)
}

func deleteBackend(draft *config.Config, c *call) error {
	return draft.DeleteBackend(c.PathValue("set"), c.PathValue("name"))
}
