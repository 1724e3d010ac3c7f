package chart

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/kube"
	. "troupe/test/sandbox/sandboxtest"
)

const ec2Alone = "{ec2: {enabled: true}, gateway: {enabled: false}}"

// text is all that the objects say, to search in.
func (m manifests) text() (text string) {
	for _, object := range m {
		text += fmt.Sprint(object.Object)
	}
	return text
}

func lacks(text string, parts ...string) error {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return fmt.Errorf("%q is there", part)
		}
	}
	return nil
}

func TestEC2IsOffUnlessAskedFor(t *testing.T) {
	byDefault := render(t, "").text()
	Must(t, lacks(byDefault, "ec2", "enable-gateway"))
}

func TestEC2JoinsTheGateway(t *testing.T) {
	for _, values := range []string{"ec2: {enabled: true}", "settings: {enable-ec2: true}"} {
		objects := render(t, values)
		pod := only[appsv1.Deployment](t, objects, "Deployment").Spec.Template.Spec
		Must(t, hasFlags(pod, "--enable-ec2=true", "--enable-gateway=true", "--oci-config-file=/etc/oci/config"))
		Must(t, Equal("Secrets of variables", pod.Containers[0].EnvFrom, nil))
		Must(t, Equal("CRDs", len(objects.ofKind("CustomResourceDefinition")), 4))
		Must(t, Contains(objects.ofKind("ClusterRole").text(), "[gateways]",
			"resources:[ec2instances] verbs:[get list watch patch]", "resources:[ec2instances/status] verbs:[patch]"))
	}
}

func TestEC2AloneHasNothingOfTheGateway(t *testing.T) {
	objects := render(t, `
gateway: {enabled: false}
gatewayClass: {create: true}
ec2: {enabled: true, secretName: aws-keys}
serviceAccount: {annotations: {eks.amazonaws.com/role-arn: my-role}}`)
	Must(t, lacks(objects.text(), "gateway.networking.k8s.io", "jenyay.io", "--oci-", "oci-api-key", "endpointslices", "[namespaces]"))
	pod := only[appsv1.Deployment](t, objects, "Deployment").Spec.Template.Spec
	Must(t, hasFlags(pod, "--enable-ec2=true", "--enable-gateway=false"))
	Must(t, Equal("Secret", pod.Containers[0].EnvFrom[0].SecretRef.Name, "aws-keys"))
	Must(t, Equal("role", only[corev1.ServiceAccount](t, objects, "ServiceAccount").Annotations["eks.amazonaws.com/role-arn"], "my-role"))

	output, _ := attempt(t, "helm", templateArgs(t, "gateway: {enabled: false}")...)
	Must(t, Contains(output, "nothing to do"))
}

func TestEveryFieldOfAnInstanceIsDescribed(t *testing.T) {
	fields := only[definition](t, render(t, ec2Alone), "CustomResourceDefinition").Spec.Versions[0].Schema.Root.Properties
	for _, name := range []string{"spec", "status"} {
		Must(t, Equal("fields with no description", undescribed(name, fields[name]), nil))
	}
}

const (
	// Like the CRD of kubernetes-ec2-operator, it has no defaults and no rules.
	laxCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ec2instances.compute.cloud.com}
spec:
  group: compute.cloud.com
  scope: Namespaced
  names: {kind: Ec2Instance, plural: ec2instances}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`
	instanceManifest = `{apiVersion: compute.cloud.com/v1, kind: Ec2Instance, metadata: {name: %s}, spec: {%s}}`
	leastSpec        = "region: us-east-1, instanceType: t3.micro, amiId: ami-1, "
	fullSpec         = leastSpec + `keyPair: a, subnet: a, availabilityZone: a, userData: a, associatePublicIP: false, tags: {a: a},
  securityGroups: [by-name], storage: {rootVolume: {size: 8}, additionalVolumes: [{size: 1, type: gp3, deviceName: /dev/sdf, encrypted: true}]}`
)

var storedSpecs = map[string]string{
	"plain":   leastSpec + `keyPair: "", storage: {rootVolume: {size: 0}}`,
	"full":    fullSpec,
	"invalid": `region: "", instanceType: "", amiId: "", tags: {"aws:a": a}`,
}

// TestChartTakesOverTheEC2CRD follows docs/ec2.md, and then tries the schema that results.
func TestChartTakesOverTheEC2CRD(t *testing.T) {
	r := release{Fixture: New(t)}
	r.storeOldInstances()
	install := []string{"install", "takeover", chartDir(t), valuesFlag(t, ec2Alone), "--set=replicas=0"}
	refusal, _ := attempt(t, "helm", append(install, "--namespace", r.Namespace)...)
	r.Must(Contains(refusal, "cannot be imported"))
	notes := r.helm(append(install, "--take-ownership", "--force-conflicts")...)
	r.Must(Contains(notes, "Ec2Instance"))
	r.Must(lacks(notes, "Gateway", "oci-api-key"))
	r.Eventually(func() error {
		return Contains(r.kubectl("get", "ec2instance/plain", "--output=yaml"), "requireIMDSv2: true", "replacementPolicy: Never", "deletionPolicy: Delete")
	})

	r.checkOldInstancesCanBeManaged()
	r.checkInstanceEdits()
	r.checkWrongInstancesAreRefused()
	r.helm("uninstall", "takeover")
	r.Must(Equal("objects left", len(List(r.Fixture, kube.Ec2Instances, "")), len(storedSpecs)))
}

func (r release) patchInstance(name, patch string, subresource ...string) error {
	return kube.Ec2Instances.In(r.Kube, r.Namespace).Patch(r.Ctx, name, patch, subresource...)
}

func (r release) storeOldInstances() {
	r.Apply(laxCRD)
	for name, spec := range storedSpecs {
		r.Eventually(func() error { return r.Kube.Apply(r.Ctx, r.Namespace, fmt.Sprintf(instanceManifest, name, spec)) })
		r.Must(r.patchInstance(name, `status: {instanceId: i-1, state: running, publicIP: <nil>, publicDNS: ""}`, "status"))
	}
}

func (r release) checkOldInstancesCanBeManaged() {
	for name := range storedSpecs {
		r.Must(r.patchInstance(name, "metadata: {finalizers: [ec2instance.compute.cloud.com], annotations: {a: a}}"))
		r.Must(r.patchInstance(name, `status: {publicIP: null, observedGeneration: 1, launchTime: "2026-01-01T00:00:00Z"}`, "status"))
		r.Must(r.patchInstance(name, "metadata: {finalizers: null}"))
	}
}

func (r release) checkInstanceEdits() {
	for name, edits := range map[string][]string{
		"plain": {"keyPair: a", "subnet: a", "availabilityZone: a", "userData: a", "associatePublicIP: false", "requireIMDSv2: false",
			"storage: {additionalVolumes: [{size: 1}]}", "storage: {rootVolume: {encrypted: true}}"},
		"full": {"region: us-east-2", "instanceType: b", "amiId: b", "keyPair: b", "subnet: b", "availabilityZone: b", "userData: b",
			"associatePublicIP: true", "storage: {rootVolume: {size: 9}}",
			"keyPair: null", "subnet: null", "availabilityZone: null", "userData: null", "associatePublicIP: null", "storage: null"},
	} {
		for _, edit := range edits {
			field, _, _ := strings.Cut(edit, ":")
			r.Must(Contains(fmt.Sprint(r.patchInstance(name, "spec: {"+edit+"}")), "spec."+field, "cannot be changed"))
		}
		r.Must(r.patchInstance(name, "spec: {tags: {b: b}, securityGroups: [sg-2], replacementPolicy: WhenTerminated, deletionPolicy: Retain}"))
		r.Must(r.patchInstance(name, "spec: {tags: null, securityGroups: null}"))
	}
	// The zero values of a manifest, which that operator dropped, mean the same as none.
	r.Must(r.patchInstance("plain", `spec: {keyPair: null, subnet: "", storage: {rootVolume: {encrypted: false}}}`))
}

func (r release) checkWrongInstancesAreRefused() {
	for spec, complaint := range map[string]string{
		"region: example.com/, instanceType: a, amiId: a": "spec.region",
		"region: us-east-1, instanceType: a":              "spec.amiId",
		leastSpec + "tags: {troupe-owner-uid: a}":         "reserved",
		leastSpec + `tags: {"aws:a": a}`:                  "reserved",
		leastSpec + "storage: {rootVolume: {size: -1}}":   "size",
		leastSpec + "replacementPolicy: Always":           "replacementPolicy",
	} {
		err := r.Kube.Apply(r.Ctx, r.Namespace, fmt.Sprintf(instanceManifest, "wrong", spec))
		r.Must(Contains(fmt.Sprint(err), "is invalid", complaint))
	}
	r.kubectl("apply", "--dry-run=server", "--validate=strict", "--filename", Checkout(r.T).Path("config/samples/ec2"))
	r.kubectl("apply", "--dry-run=server", "--validate=strict", "--filename",
		writeFile(r.T, r.TempDir(), "full.yaml", "---\n"+fmt.Sprintf(instanceManifest, "new", fullSpec)))
}
