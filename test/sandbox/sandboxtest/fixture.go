package sandboxtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"troupe/test/sandbox/control"
	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/poll"
)

// Patience bounds every wait. It is long because it only matters to a test that fails.
const Patience = 75 * time.Second

// Fixture is a test, its namespace, and clients. Its methods end the test if they fail.
type Fixture struct {
	*testing.T
	Namespace string
	Kube      *kube.Client
	Sandbox   control.Client
	// Ctx, unlike the test's own context, still works during cleanup.
	Ctx context.Context
}

var connect = sync.OnceValues(func() (*kube.Client, error) { return kube.Connect(os.Getenv("KUBECONFIG")) })

// New makes a namespace, which is deleted when the test ends.
func New(t *testing.T) *Fixture {
	t.Helper()
	client, err := connect()
	f := &Fixture{
		T:         t,
		Namespace: namespaceFor(t.Name()),
		Kube:      client,
		Sandbox:   control.Client(os.Getenv(control.URLVariable)),
		Ctx:       context.Background(),
	}
	f.Must(err)
	f.Apply(`{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, f.Namespace)
	t.Cleanup(func() { _ = kube.Namespaces.In(client, "").Delete(f.Ctx, f.Namespace) })
	return f
}

var notLowerAlphanumeric = regexp.MustCompile(`[^a-z0-9]+`)

// namespaceFor keeps enough of the test's name to find it in a log.
func namespaceFor(test string) string {
	name := notLowerAlphanumeric.ReplaceAllString(strings.ToLower(strings.TrimPrefix(test, "Test")), "")
	return fmt.Sprintf("%.24s-%.5s", name, strings.ToLower(rand.Text()))
}

// Must ends the test on an error.
func (f *Fixture) Must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// Apply formats YAML and applies it in the test's namespace.
func (f *Fixture) Apply(format string, values ...any) {
	f.Helper()
	f.Must(f.Kube.Apply(f.Ctx, f.Namespace, fmt.Sprintf(format, values...)))
}

// Eventually polls until check returns nil.
func (f *Fixture) Eventually(check func() error) {
	f.Helper()
	f.Must(poll.Until(f.Ctx, Patience, check))
}

// Consistently requires that check keeps returning nil. A slow machine can only make it pass.
func (f *Fixture) Consistently(duration time.Duration, check func() error) {
	f.Helper()
	for end := time.Now().Add(duration); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		f.Must(check())
	}
}

// Expect returns nil if the condition holds, and the complaint if not.
func Expect(holds bool, complaint string, values ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(complaint, values...)
}

// Equal compares values by how they print, so that a nil list equals an empty one.
func Equal[T any](what string, got, want T) error {
	return Expect(fmt.Sprint(got) == fmt.Sprint(want), "%s: got %v, want %v", what, got, want)
}

// Contains complains of the first part that the text lacks.
func Contains(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%q is not in %q", part, text)
		}
	}
	return nil
}

// Fetch calls a method such as Sandbox.Replicas.
func Fetch[T any](f *Fixture, call func() (T, error)) T {
	f.Helper()
	value, err := call()
	f.Must(err)
	return value
}

// Get reads an object of the test's namespace.
func Get[T any](f *Fixture, kind kube.Kind[T], name string) *T {
	f.Helper()
	object, err := kind.In(f.Kube, f.Namespace).Get(f.Ctx, name)
	f.Must(err)
	return object
}

// List reads the objects of the test's namespace that match a label selector.
func List[T any](f *Fixture, kind kube.Kind[T], selector string) []*T {
	f.Helper()
	objects, err := kind.In(f.Kube, f.Namespace).List(f.Ctx, selector)
	f.Must(err)
	return objects
}

// Patch sends a merge patch, written in YAML.
func Patch[T any](f *Fixture, kind kube.Kind[T], name, patch string) {
	f.Helper()
	f.Must(kind.In(f.Kube, f.Namespace).Patch(f.Ctx, name, patch))
}

// Delete asks for an object's deletion.
func Delete[T any](f *Fixture, kind kube.Kind[T], name string) {
	f.Helper()
	f.Must(kind.In(f.Kube, f.Namespace).Delete(f.Ctx, name))
}

// AwaitGone waits until an object has no finalizer left to hold it.
func AwaitGone[T any](f *Fixture, kind kube.Kind[T], name string) {
	f.Helper()
	f.Eventually(func() error {
		_, err := kind.In(f.Kube, f.Namespace).Get(f.Ctx, name)
		return Expect(apierrors.IsNotFound(err), "%T %s is not gone (error: %v)", *new(T), name, err)
	})
}

// Remove is Delete, then AwaitGone.
func Remove[T any](f *Fixture, kind kube.Kind[T], name string) {
	f.Helper()
	Delete(f, kind, name)
	AwaitGone(f, kind, name)
}

// Must ends a test that has no Fixture, if there is an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
