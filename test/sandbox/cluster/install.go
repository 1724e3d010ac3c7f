package cluster

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/poll"
)

// The sandbox runs the replicas itself, and starts the fallback proxy once they have.
var workloadKinds = []string{"Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Pod"}

// InstallCRDs applies the CRDs among the manifests, and returns once they are served.
func InstallCRDs(ctx context.Context, client *kube.Client, manifests []*unstructured.Unstructured) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, object := range manifests {
		if isCRD(object) {
			group.Go(func() error { return installCRD(ctx, client, object) })
		}
	}
	return group.Wait()
}

// InstallRest applies the manifests that are neither CRDs nor workloads.
func InstallRest(ctx context.Context, client *kube.Client, namespace string, manifests []*unstructured.Unstructured) error {
	for _, object := range manifests {
		if isCRD(object) || slices.Contains(workloadKinds, object.GetKind()) {
			continue
		}
		if err := client.ApplyObject(ctx, namespace, object); err != nil {
			return err
		}
	}
	return nil
}

func isCRD(object *unstructured.Unstructured) bool {
	return object.GetKind() == "CustomResourceDefinition"
}

func installCRD(ctx context.Context, client *kube.Client, crd *unstructured.Unstructured) error {
	if err := client.ApplyObject(ctx, "", crd); err != nil {
		return err
	}
	definition, err := kube.Decode[kindDefinition](crd)
	if err != nil {
		return err
	}
	// Discovery lists a kind a moment after its CRD is established, and clients go by discovery.
	return poll.Until(ctx, startTimeout, func() error { return client.Serves(ctx, definition.storedKind()) })
}

// kindDefinition is the part of a CRD that names its kind.
type kindDefinition struct {
	Spec struct {
		Group string `json:"group"`
		Names struct {
			Kind string `json:"kind"`
		} `json:"names"`
		Versions []struct {
			Name    string `json:"name"`
			Storage bool   `json:"storage"`
		} `json:"versions"`
	} `json:"spec"`
}

func (d *kindDefinition) storedKind() schema.GroupVersionKind {
	kind := schema.GroupVersionKind{Group: d.Spec.Group, Kind: d.Spec.Names.Kind}
	for _, version := range d.Spec.Versions {
		if version.Storage {
			kind.Version = version.Name
		}
	}
	return kind
}
