package kube

import (
	"context"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

// Watch reports each object as it is now and as it changes, one at a time, until ctx ends.
func (o Objects[T]) Watch(ctx context.Context, changed, removed func(*T)) {
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &unstructured.Unstructured{},
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				return o.Dynamic.List(ctx, options)
			},
			WatchFuncWithContext: o.Dynamic.Watch,
		},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc: func(object any) { deliver(object, changed) },
			UpdateFunc: func(old, object any) {
				// A relist can find a new object under an old name.
				if old.(metav1.Object).GetUID() != object.(metav1.Object).GetUID() {
					deliver(old, removed)
				}
				deliver(object, changed)
			},
			DeleteFunc: func(object any) { deliver(object, removed) },
		},
	})
	go informer.RunWithContext(ctx)
}

func deliver[T any](object any, handle func(*T)) {
	if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = missed.Obj
	}
	typed, err := Decode[T](object.(*unstructured.Unstructured))
	if err != nil {
		log.Printf("decoding a %T: %v", typed, err)
		return
	}
	handle(typed)
}
