package replica

import (
	"errors"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/kube"
)

// Template is what a replica takes from the chart's Deployment.
type Template struct {
	ServiceAccount string
	Args           []string
	Pod            corev1.PodSpec
}

// TemplateIn finds the controller's Deployment in a YAML stream.
func TemplateIn(manifests string) (Template, error) {
	objects, err := kube.Parse(manifests)
	if err != nil {
		return Template{}, err
	}
	for _, object := range objects {
		if object.GetKind() != "Deployment" {
			continue
		}
		deployment, err := kube.Decode[appsv1.Deployment](object)
		if err != nil {
			return Template{}, err
		}
		if pod := deployment.Spec.Template.Spec; len(pod.Containers) > 0 && slices.Contains(pod.Containers[0].Args, "start") {
			return Template{ServiceAccount: pod.ServiceAccountName, Args: pod.Containers[0].Args, Pod: pod}, nil
		}
	}
	return Template{}, errors.New("the chart has no Deployment that runs the controller")
}

// ArgsUnder lets the environment win over the chart, although the controller prefers a flag to a variable.
// Only values change, so that the controller still judges the name of every flag.
func (t Template) ArgsUnder(env []string) []string {
	args := slices.Clone(t.Args)
	for i, arg := range args {
		if flag, _, hasValue := strings.Cut(arg, "="); hasValue {
			if value := overrideOf(flag, env); value != "" {
				args[i] = flag + "=" + value
			}
		}
	}
	return args
}

func overrideOf(flag string, env []string) string {
	setting := strings.TrimPrefix(flag, "--")
	value := lookUp(env, "TROUPE_"+strings.ToUpper(strings.ReplaceAll(setting, "-", "_")))
	if value == "" && setting == "oci-config-file" {
		// It stands in for the mounted Secret.
		return lookUp(env, "OCI_CONFIG_FILE")
	}
	return value
}

// lookUp takes the last of a name, as a process would.
func lookUp(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}
