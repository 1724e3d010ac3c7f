package image

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func TestRootIsRefusedUnderRunAsNonRoot(t *testing.T) {
	pod := &corev1.PodSpec{SecurityContext: &corev1.PodSecurityContext{RunAsNonRoot: new(true)}}
	for user, complaint := range map[string]string{"": "would run as root", "0:1": "would run as root", "nobody": "must be a number"} {
		var image Image
		image.Config.User = user
		_, err := image.Plan(pod, corev1.Container{}, "")
		assert.ErrorContains(t, err, complaint, "user %q", user)
	}
}

func TestCommandOfAContainerReplacesTheImagesArgumentsToo(t *testing.T) {
	var image Image
	image.Config.Entrypoint, image.Config.Cmd = []string{"troupe"}, []string{"start"}
	for _, each := range []struct {
		spec corev1.Container
		want []string
	}{
		{corev1.Container{}, []string{"troupe", "start"}},
		{corev1.Container{Args: []string{"doctor"}}, []string{"troupe", "doctor"}},
		{corev1.Container{Command: []string{"haproxy"}}, []string{"haproxy"}},
	} {
		container, err := image.Plan(&corev1.PodSpec{}, each.spec, "")
		require.NoError(t, err)
		assert.Equal(t, each.want, append(container.Entrypoint, container.Args...))
	}
}
