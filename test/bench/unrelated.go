package main

import (
	"errors"
	"fmt"
	"strings"

	"troupe/test/sandbox/kube"
)

const (
	secretManifest = `
apiVersion: v1
kind: Secret
metadata: {name: %s}
stringData: {value: %s}`

	configMapManifest = `
apiVersion: v1
kind: ConfigMap
metadata: {name: %s}
data: {value: %s}`
)

var kibibyte = strings.Repeat("x", 1024)

// measureUnrelated starts from a small load, so that no memory that a large one has freed can hide the growth.
func measureUnrelated(r *rig) ([]figure, error) {
	r.WriteTime = 0
	s, err := r.openSite(0, servicesPerSite, routesPerSite)
	if err != nil {
		return nil, err
	}
	var resident []float64
	for _, step := range []func() error{
		func() error { return nil },
		func() error { return inParallel(r.Unrelated, r.createUnrelated) },
		func() error { _, err := r.restartController(); return err },
	} {
		// That a later change has arrived shows that the controller has caught up.
		err := inOrder(step, func() error { return s.moveEndpoint(0) }, s.awaitHeld, r.awaitQuiet)
		used, usageErr := r.usage()
		if err := errors.Join(err, usageErr); err != nil {
			return nil, err
		}
		resident = append(resident, used.residentMiB)
	}
	name := fmt.Sprintf("%d unrelated objects: more memory, ", r.Unrelated)
	return []figure{
		measured("Resident memory with one Gateway", inMebibytes, noTarget, resident[0]),
		measured(name+"once watched", inMebibytes, 30, resident[1]-resident[0]),
		measured(name+"once listed by a restart", inMebibytes, 30, resident[2]-resident[0]),
	}, nil
}

func (r *rig) createUnrelated(index int) error {
	name := fmt.Sprint("unrelated", index)
	switch index % 3 {
	case 0:
		return create(r, kube.Secrets, namespace, secretManifest, name, kibibyte)
	case 1:
		return create(r, kube.ConfigMaps, namespace, configMapManifest, name, kibibyte)
	default:
		return create(r, kube.EndpointSlices, namespace, sliceManifest, name, r.endpointsOf(addressBlock(index, 0)), 8000)
	}
}
