// Package kube is a small Kubernetes client for the sandbox, the demo and the tests.
// It wraps the dynamic client, which compiles in a fraction of the typed clientset's time.
package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Client talks to one API server.
type Client struct {
	dynamic *dynamic.DynamicClient
	rest    *rest.RESTClient
}

// Connect makes a client from a kubeconfig file.
func Connect(kubeconfig string) (*Client, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	restClient, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	if err != nil {
		return nil, err
	}
	return &Client{dynamic: dynamic.New(restClient), rest: restClient}, nil
}

// GetPath reads a path that is not an object, such as /readyz.
func (c *Client) GetPath(ctx context.Context, path string) ([]byte, error) {
	return c.rest.Get().AbsPath(path).MaxRetries(0).DoRaw(ctx)
}

// Parse splits a YAML stream into objects.
func Parse(manifests string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		var fields map[string]any
		if err := decoder.Decode(&fields); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, fmt.Errorf("document %d: %w", len(objects)+1, err)
		}
		if len(fields) > 0 {
			objects = append(objects, &unstructured.Unstructured{Object: fields})
		}
	}
}

// Apply creates or updates each object of a YAML stream. Those that name no namespace go into the given one.
func (c *Client) Apply(ctx context.Context, namespace, manifests string) error {
	objects, err := Parse(manifests)
	if err != nil {
		return err
	}
	for _, object := range objects {
		if err := c.ApplyObject(ctx, namespace, object); err != nil {
			return err
		}
	}
	return nil
}

// ApplyObject is Apply for one parsed object.
func (c *Client) ApplyObject(ctx context.Context, namespace string, object *unstructured.Unstructured) error {
	if object.GetNamespace() != "" {
		namespace = object.GetNamespace()
	}
	resource, err := c.discover(ctx, object.GroupVersionKind(), namespace)
	if err == nil {
		_, err = resource.Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: "sandbox", Force: true})
	}
	if err != nil {
		return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
	}
	return nil
}

// Serves returns nil if the API server lists the kind.
func (c *Client) Serves(ctx context.Context, kind schema.GroupVersionKind) error {
	_, err := c.discover(ctx, kind, "")
	return err
}

func (c *Client) discover(ctx context.Context, kind schema.GroupVersionKind, namespace string) (dynamic.ResourceInterface, error) {
	path := "/apis/" + kind.GroupVersion().String()
	if kind.Group == "" {
		path = "/api/" + kind.Version
	}
	body, err := c.GetPath(ctx, path)
	if err != nil {
		return nil, err
	}
	var served metav1.APIResourceList
	if err := json.Unmarshal(body, &served); err != nil {
		return nil, err
	}
	for _, resource := range served.APIResources {
		if resource.Kind == kind.Kind && !strings.Contains(resource.Name, "/") {
			if !resource.Namespaced {
				namespace = ""
			}
			return c.dynamic.Resource(kind.GroupVersion().WithResource(resource.Name)).Namespace(namespace), nil
		}
	}
	return nil, fmt.Errorf("%s does not serve the kind %s", path, kind.Kind)
}

// Objects are those of one kind in one namespace, decoded as T.
type Objects[T any] struct {
	Dynamic dynamic.ResourceInterface
}

// Get reads one object.
func (o Objects[T]) Get(ctx context.Context, name string) (*T, error) {
	object, err := o.Dynamic.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return Decode[T](object)
}

// List reads the objects that match a label selector, which may be empty.
func (o Objects[T]) List(ctx context.Context, selector string) ([]*T, error) {
	list, err := o.Dynamic.List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	objects := make([]*T, len(list.Items))
	for i := range list.Items {
		if objects[i], err = Decode[T](&list.Items[i]); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// Patch sends a merge patch, written in JSON or YAML.
func (o Objects[T]) Patch(ctx context.Context, name, patch string, subresource ...string) error {
	// The marker stops a YAML flow mapping from being mistaken for JSON.
	body, err := yaml.ToJSON([]byte("---\n" + patch))
	if err == nil {
		_, err = o.Dynamic.Patch(ctx, name, types.MergePatchType, body, metav1.PatchOptions{}, subresource...)
	}
	return err
}

// UpdateStatus replaces the status, unless the object has changed since it was read.
func (o Objects[T]) UpdateStatus(ctx context.Context, object *T) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err == nil {
		_, err = o.Dynamic.UpdateStatus(ctx, &unstructured.Unstructured{Object: fields}, metav1.UpdateOptions{})
	}
	return err
}

// Delete asks for an object's deletion, and does not wait for finalizers.
func (o Objects[T]) Delete(ctx context.Context, name string) error {
	return o.Dynamic.Delete(ctx, name, metav1.DeleteOptions{})
}

// Post creates a subresource, such as a Pod's binding, and returns the answer.
func (o Objects[T]) Post(ctx context.Context, name, subresource string, fields map[string]any) (*unstructured.Unstructured, error) {
	body := &unstructured.Unstructured{Object: fields}
	body.SetName(name)
	return o.Dynamic.Create(ctx, body, metav1.CreateOptions{}, subresource)
}

// Decode gives a generic object its type.
func Decode[T any](object *unstructured.Unstructured) (*T, error) {
	typed := new(T)
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed)
}
