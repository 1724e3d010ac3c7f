package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"troupe/test/sandbox/cluster"
	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
)

// peer is another controller. It must adopt the load balancer that a GatewayConfig's spec.loadBalancerId names.
type peer struct {
	Command, ControllerName string
	// Manifests is a file, of which the CRDs and ClusterRoles are used.
	Manifests string
}

const (
	configKind = "GatewayConfig"

	bindingManifest = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: bench-%[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:serviceaccounts:%[2]s"}]`
)

// series names the peer by the first word of its controllerName.
func (p peer) series() series {
	name, _, _ := strings.Cut(p.ControllerName, ".")
	return series{Who: name, IsPeer: true}
}

// takes gives the peer an order, with the same endpoints as Troupe has.
func (p peer) takes(o order) order {
	o.Peer, o.setup = p, setup{HasPods: true}
	return o
}

func (p peer) isGiven() bool { return p.Command != "" }

func (p peer) check() error {
	if !p.isGiven() {
		return nil
	}
	if p.ControllerName == "" || !filepath.IsAbs(p.Manifests) {
		return errors.New("a peer needs PEER_NAME, and an absolute path in PEER_MANIFESTS")
	}
	_, _, err := p.readManifests()
	return err
}

// readManifests also finds the group and version of the peer's GatewayConfig.
func (p peer) readManifests() ([]*unstructured.Unstructured, schema.GroupVersionKind, error) {
	text, readErr := os.ReadFile(p.Manifests)
	objects, parseErr := kube.Parse(string(text))
	if err := errors.Join(readErr, parseErr); err != nil {
		return nil, schema.GroupVersionKind{}, err
	}
	for _, object := range objects {
		crd, err := kube.Decode[configDefinition](object)
		if err == nil && crd.Spec.Names.Kind == configKind && len(crd.Spec.Versions) > 0 {
			return objects, schema.GroupVersionKind{Group: crd.Spec.Group, Version: crd.Spec.Versions[0].Name, Kind: configKind}, nil
		}
	}
	return nil, schema.GroupVersionKind{}, fmt.Errorf("%s has no CRD of the kind %s", p.Manifests, configKind)
}

type configDefinition struct {
	Spec struct {
		Group string `json:"group"`
		Names struct {
			Kind string `json:"kind"`
		} `json:"names"`
		Versions []struct {
			Name string `json:"name"`
		} `json:"versions"`
	} `json:"spec"`
}

// installPeer gives the replica the peer's CRDs and permissions, and starts it afresh.
func (r *rig) installPeer() error {
	objects, config, err := r.Peer.readManifests()
	r.config = config
	if err := errors.Join(err, r.sandbox.StopReplica(r.controller.Name), cluster.InstallCRDs(r.ctx, r.kube, objects)); err != nil {
		return err
	}
	for _, object := range objects {
		if object.GetKind() == "ClusterRole" {
			err = errors.Join(err, r.kube.ApplyObject(r.ctx, "", object), r.apply(bindingManifest, object.GetName(), control.Namespace))
		}
	}
	return errors.Join(err, r.startController())
}
