package node

import (
	"context"
	"fmt"
	"log"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"troupe/test/sandbox/kube"
	"troupe/test/sandbox/network"
)

// VCNNativeLabel is "true" on OKE's Nodes if Pods have addresses in the VCN.
const VCNNativeLabel = "oci.oraclecloud.com/vcn-native-ip-cni"

// Names are those of the Nodes.
var Names = []string{"node-1", "node-2", "node-3"}

// Address is the InternalIP of one of Names.
func Address(name string) netip.Addr {
	address := network.NodeRange.Addr()
	for range slices.Index(Names, name) + 1 {
		address = address.Next()
	}
	return address
}

// Addresses lists those of all the Nodes.
func Addresses() (addresses []netip.Addr) {
	for _, name := range Names {
		addresses = append(addresses, Address(name))
	}
	return addresses
}

// IsReady reports whether the Node's Ready condition is True.
func IsReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// startNodes registers the Nodes, and keeps their readiness in step with UnreadyAnnotation.
func startNodes(ctx context.Context, client *kube.Client) error {
	for _, name := range Names {
		if err := register(ctx, client, name); err != nil {
			return fmt.Errorf("registering the Node %s: %w", name, err)
		}
	}
	kube.Nodes.In(client, "").Watch(ctx, func(node *corev1.Node) {
		ready := node.Annotations[UnreadyAnnotation] != "true"
		if !slices.Contains(Names, node.Name) || ready == IsReady(node) {
			return
		}
		if err := reportNode(ctx, client, node.Name, ready); err != nil {
			log.Printf("Node %s: %v", node.Name, err)
		}
	}, func(*corev1.Node) {})
	return nil
}

func register(ctx context.Context, client *kube.Client, name string) error {
	err := client.Apply(ctx, "", fmt.Sprintf(`
apiVersion: v1
kind: Node
metadata:
  name: %[1]s
  labels:
    kubernetes.io/hostname: %[1]s
    kubernetes.io/os: linux
    oci.oraclecloud.com/node.info.managed: "true"
    oke.oraclecloud.com/node.info.private_worker: "true"
    %[2]s: "true"`, name, VCNNativeLabel))
	if err != nil {
		return err
	}
	return reportNode(ctx, client, name, true)
}

func reportNode(ctx context.Context, client *kube.Client, name string, ready bool) error {
	condition := `{type: Ready, status: "True", reason: SandboxReady}`
	if !ready {
		condition = `{type: Ready, status: "False", reason: SandboxUnready}`
	}
	return kube.Nodes.In(client, "").Patch(ctx, name, fmt.Sprintf(`
status:
  addresses: [{type: InternalIP, address: %s}, {type: Hostname, address: %s}]
  conditions: [%s]`, Address(name), name, condition), "status")
}
