package demo

import (
	"context"
	"fmt"
	"net"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"troupe/test/sandbox/kube"
)

// What config/samples/ calls things.
const (
	namespace   = "default"
	gatewayName = "web"
	appName     = "echo"
	samplePath  = "/echo"
)

// GatewayAddress is where the sample Gateway listens inside the sandbox.
func GatewayAddress(ctx context.Context, client *kube.Client) (string, error) {
	gateway, err := kube.Gateways.In(client, namespace).Get(ctx, gatewayName)
	if err != nil {
		return "", err
	}
	if len(gateway.Status.Addresses) == 0 {
		return "", fmt.Errorf("Gateway %s has no address", gatewayName)
	}
	return net.JoinHostPort(gateway.Status.Addresses[0].Value, fmt.Sprint(gateway.Spec.Listeners[0].Port)), nil
}

func gatewayIsProgrammed(ctx context.Context, client *kube.Client) error {
	gateway, err := kube.Gateways.In(client, namespace).Get(ctx, gatewayName)
	if err != nil {
		return err
	}
	return isTrue("Programmed", "Gateway "+gatewayName, gateway.Status.Conditions)
}

func routeIsProgrammed(ctx context.Context, client *kube.Client) error {
	conditions, err := routeConditions(ctx, client, appName)
	if err != nil {
		return err
	}
	return isTrue("Programmed", "HTTPRoute "+appName, conditions)
}

func routeConditions(ctx context.Context, client *kube.Client, name string) (conditions []metav1.Condition, err error) {
	route, err := kube.HTTPRoutes.In(client, namespace).Get(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, parent := range route.Status.Parents {
		conditions = append(conditions, parent.Conditions...)
	}
	return conditions, nil
}

func isTrue(conditionType, object string, conditions []metav1.Condition) error {
	switch condition := meta.FindStatusCondition(conditions, conditionType); {
	case condition == nil:
		return fmt.Errorf("%s has no %s condition", object, conditionType)
	case condition.Status != metav1.ConditionTrue:
		return fmt.Errorf("%s is not %s: %s: %s", object, conditionType, condition.Reason, condition.Message)
	default:
		return nil
	}
}
