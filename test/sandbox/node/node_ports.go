package node

import (
	"context"
	"log"
	"net"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"troupe/test/sandbox/kube"
)

// nodePorts does kube-proxy's part: it keeps a forwarder on each Node for each node port that has somewhere to go.
// Where there is no endpoint nothing listens, so that a TCP health check fails as it would on a real Node.
type nodePorts struct {
	mutex      sync.Mutex
	services   map[types.NamespacedName]*corev1.Service
	slices     map[types.NamespacedName]map[string]*discoveryv1.EndpointSlice
	forwarders map[types.NamespacedName]map[entrance]*forwarder
}

type entrance struct {
	node string
	port int32
}

// NodePort is one open port of one Node.
type NodePort struct {
	Node    string `json:"node"`
	Port    int32  `json:"port"`
	Service string `json:"service"`
	// Bytes counts what clients have sent through it since it opened. A TCP health check sends none.
	Bytes int64 `json:"bytes"`
}

// NodePorts lists the open ports, in no order.
func (a *Agent) NodePorts() (ports []NodePort) {
	a.nodePorts.mutex.Lock()
	defer a.nodePorts.mutex.Unlock()
	for service, forwarders := range a.nodePorts.forwarders {
		for at, forwarder := range forwarders {
			ports = append(ports, NodePort{Node: at.node, Port: at.port, Service: service.String(), Bytes: forwarder.bytes.Load()})
		}
	}
	return ports
}

func (n *nodePorts) start(ctx context.Context, client *kube.Client) {
	n.services = map[types.NamespacedName]*corev1.Service{}
	n.slices = map[types.NamespacedName]map[string]*discoveryv1.EndpointSlice{}
	n.forwarders = map[types.NamespacedName]map[entrance]*forwarder{}
	kube.Services.In(client, "").Watch(ctx, n.serviceChanged, n.serviceRemoved)
	kube.EndpointSlices.In(client, "").Watch(ctx, n.sliceChanged, n.sliceRemoved)
}

func (n *nodePorts) serviceChanged(service *corev1.Service) {
	n.edit(service.Namespace, service.Name, func(key types.NamespacedName) { n.services[key] = service })
}

func (n *nodePorts) serviceRemoved(service *corev1.Service) {
	n.edit(service.Namespace, service.Name, func(key types.NamespacedName) { delete(n.services, key) })
}

func (n *nodePorts) sliceChanged(slice *discoveryv1.EndpointSlice) {
	n.edit(slice.Namespace, slice.Labels[discoveryv1.LabelServiceName], func(key types.NamespacedName) {
		if n.slices[key] == nil {
			n.slices[key] = map[string]*discoveryv1.EndpointSlice{}
		}
		n.slices[key][slice.Name] = slice
	})
}

func (n *nodePorts) sliceRemoved(slice *discoveryv1.EndpointSlice) {
	n.edit(slice.Namespace, slice.Labels[discoveryv1.LabelServiceName], func(key types.NamespacedName) {
		delete(n.slices[key], slice.Name)
	})
}

// edit changes what is known of a Service, then opens, redirects and closes its ports to match.
func (n *nodePorts) edit(namespace, service string, change func(types.NamespacedName)) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	key := types.NamespacedName{Namespace: namespace, Name: service}
	change(key)
	wanted, open := n.targets(key), map[entrance]*forwarder{}
	for at, forwarder := range n.forwarders[key] {
		if targets, stays := wanted[at]; stays {
			forwarder.targets.Store(&targets)
			open[at] = forwarder
			delete(wanted, at)
		} else {
			forwarder.listener.Close()
		}
	}
	for at, targets := range wanted {
		if forwarder, err := startForwarder(hostPort(Address(at.node).String(), at.port), targets); err == nil {
			open[at] = forwarder
		} else {
			log.Printf("Service %s: %v", key, err)
		}
	}
	for _, forwarder := range open {
		forwarder.keepsSource.Store(isLocalOnly(n.services[key]))
	}
	n.forwarders[key] = open
}

// targets says where each of the Service's node ports leads, on each Node.
func (n *nodePorts) targets(key types.NamespacedName) map[entrance][]string {
	service, targets := n.services[key], map[entrance][]string{}
	if service == nil {
		return targets
	}
	for _, port := range service.Spec.Ports {
		if port.NodePort == 0 || port.Protocol != corev1.ProtocolTCP {
			continue
		}
		for _, node := range Names {
			endpoints := n.servingEndpoints(key, port.Name)
			if isLocalOnly(service) {
				endpoints = slices.DeleteFunc(endpoints, func(e endpoint) bool { return e.node != node })
			}
			// kube-proxy falls back on those that are terminating only for want of a ready one.
			if slices.ContainsFunc(endpoints, func(e endpoint) bool { return e.isReady }) {
				endpoints = slices.DeleteFunc(endpoints, func(e endpoint) bool { return !e.isReady })
			}
			for _, endpoint := range endpoints {
				at := entrance{node, port.NodePort}
				targets[at] = append(targets[at], endpoint.address)
			}
		}
	}
	return targets
}

func isLocalOnly(service *corev1.Service) bool {
	return service.Spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

type endpoint struct {
	node, address string
	isReady       bool
}

func (n *nodePorts) servingEndpoints(key types.NamespacedName, portName string) (serving []endpoint) {
	for _, slice := range n.slices[key] {
		at := slices.IndexFunc(slice.Ports, func(p discoveryv1.EndpointPort) bool { return ptr.Deref(p.Name, "") == portName })
		if at < 0 || slice.Ports[at].Port == nil {
			continue
		}
		for _, listed := range slice.Endpoints {
			if isReady := ptr.Deref(listed.Conditions.Ready, true); isReady || ptr.Deref(listed.Conditions.Serving, false) {
				serving = append(serving, endpoint{ptr.Deref(listed.NodeName, ""), hostPort(listed.Addresses[0], *slice.Ports[at].Port), isReady})
			}
		}
	}
	return serving
}

func hostPort(host string, port int32) string { return net.JoinHostPort(host, strconv.Itoa(int(port))) }
