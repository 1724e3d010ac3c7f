// Package strictjson decodes a request body into a type of the OCI SDK, and refuses whatever that
// type does not describe.
//
// json.Decoder.DisallowUnknownFields is not enough: it ignores the case of names, stops at the SDK's
// own UnmarshalJSON methods, and knows nothing of the SDK's `mandatory` tag.
package strictjson

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	certs "github.com/oracle/oci-go-sdk/v65/certificatesmanagement"
	sdk "github.com/oracle/oci-go-sdk/v65/loadbalancer"
	"github.com/oracle/oci-go-sdk/v65/logging"
	"github.com/oracle/oci-go-sdk/v65/waf"

	"troupe/test/sandbox/oci/apierror"
)

// union is a polymorphic type of the SDK: one field says which struct the other fields belong to.
type union struct {
	discriminator string
	variants      map[string]reflect.Type
}

var unions = map[reflect.Type]union{
	reflect.TypeFor[sdk.Action](): {"name", map[string]reflect.Type{
		string(sdk.ActionNameForwardToBackendset): reflect.TypeFor[sdk.ForwardToBackendSet](),
	}},
	reflect.TypeFor[sdk.Rule](): {"action", map[string]reflect.Type{
		"ADD_HTTP_REQUEST_HEADER":           reflect.TypeFor[sdk.AddHttpRequestHeaderRule](),
		"ADD_HTTP_RESPONSE_HEADER":          reflect.TypeFor[sdk.AddHttpResponseHeaderRule](),
		"REMOVE_HTTP_REQUEST_HEADER":        reflect.TypeFor[sdk.RemoveHttpRequestHeaderRule](),
		"REMOVE_HTTP_RESPONSE_HEADER":       reflect.TypeFor[sdk.RemoveHttpResponseHeaderRule](),
		"EXTEND_HTTP_REQUEST_HEADER_VALUE":  reflect.TypeFor[sdk.ExtendHttpRequestHeaderValueRule](),
		"EXTEND_HTTP_RESPONSE_HEADER_VALUE": reflect.TypeFor[sdk.ExtendHttpResponseHeaderValueRule](),
		"REDIRECT":                          reflect.TypeFor[sdk.RedirectRule](),
		"ALLOW":                             reflect.TypeFor[sdk.AllowRule](),
		"CONTROL_ACCESS_USING_HTTP_METHODS": reflect.TypeFor[sdk.ControlAccessUsingHttpMethodsRule](),
		"IP_BASED_MAX_CONNECTIONS":          reflect.TypeFor[sdk.IpBasedMaxConnectionsRule](),
		"HTTP_HEADER":                       reflect.TypeFor[sdk.HttpHeaderRule](),
	}},
	reflect.TypeFor[sdk.RuleCondition](): {"attributeName", map[string]reflect.Type{
		"PATH":                  reflect.TypeFor[sdk.PathMatchCondition](),
		"SOURCE_IP_ADDRESS":     reflect.TypeFor[sdk.SourceIpAddressCondition](),
		"SOURCE_VCN_ID":         reflect.TypeFor[sdk.SourceVcnIdCondition](),
		"SOURCE_VCN_IP_ADDRESS": reflect.TypeFor[sdk.SourceVcnIpAddressCondition](),
	}},
	reflect.TypeFor[certs.CreateCertificateConfigDetails](): {"configType", map[string]reflect.Type{
		"IMPORTED":              reflect.TypeFor[certs.CreateCertificateByImportingConfigDetails](),
		"ISSUED_BY_INTERNAL_CA": reflect.TypeFor[certs.CreateCertificateIssuedByInternalCaConfigDetails](),
	}},
	reflect.TypeFor[logging.Source](): {"sourceType", map[string]reflect.Type{
		"OCISERVICE": reflect.TypeFor[logging.OciService](),
	}},
	// A body cannot be decoded into an interface, so the one variant stands for the union.
	reflect.TypeFor[waf.CreateWebAppFirewallLoadBalancerDetails](): {"backendType", map[string]reflect.Type{
		"LOAD_BALANCER": reflect.TypeFor[waf.CreateWebAppFirewallLoadBalancerDetails](),
	}},
}

// Decode returns the body as a T, or a refusal that names the offending field.
func Decode[T any](body []byte) (T, error) {
	var decoded T
	var document any
	if err := json.Unmarshal(body, &document); err != nil {
		return decoded, apierror.Unparsable.Errorf("the body is not JSON: %v", err)
	}
	if err := check("body", document, reflect.TypeFor[T]()); err != nil {
		return decoded, err
	}
	if err := json.Unmarshal(body, &decoded); err != nil {
		return decoded, apierror.Unparsable.Errorf("%v", err)
	}
	return decoded, nil
}

// check looks at names and nulls. It leaves values of the wrong type to json.Unmarshal.
func check(path string, value any, wanted reflect.Type) error {
	if wanted.Kind() == reflect.Pointer {
		wanted = wanted.Elem()
	}
	switch value := value.(type) {
	case nil:
		return apierror.Invalid.Errorf("%s must not be null", path)
	case []any:
		if wanted.Kind() == reflect.Slice {
			return checkElements(path, value, wanted.Elem())
		}
	case map[string]any:
		return checkObject(path, value, wanted)
	}
	return nil
}

func checkElements(path string, elements []any, wanted reflect.Type) error {
	for i, element := range elements {
		if err := check(fmt.Sprintf("%s[%d]", path, i), element, wanted); err != nil {
			return err
		}
	}
	return nil
}

func checkObject(path string, object map[string]any, wanted reflect.Type) error {
	if polymorphic, found := unions[wanted]; found {
		return checkUnion(path, object, polymorphic)
	}
	switch wanted.Kind() {
	case reflect.Struct:
		return checkStruct(path, object, wanted)
	case reflect.Map:
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if err := check(path+"."+key, object[key], wanted.Elem()); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkUnion(path string, object map[string]any, wanted union) error {
	name, _ := object[wanted.discriminator].(string)
	variant, found := wanted.variants[name]
	if !found {
		return apierror.Invalid.Errorf("%s.%s must be one of %v",
			path, wanted.discriminator, slices.Sorted(maps.Keys(wanted.variants)))
	}
	delete(object, wanted.discriminator)
	return checkStruct(path, object, variant)
}

// checkStruct removes each known field from the object, so that what remains is unknown.
func checkStruct(path string, object map[string]any, wanted reflect.Type) error {
	for field := range wanted.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		value := object[name]
		delete(object, name)
		if value == nil && field.Tag.Get("mandatory") == "true" {
			return apierror.Invalid.Errorf("%s.%s is required", path, name)
		}
		if value == nil {
			continue
		}
		if err := check(path+"."+name, value, field.Type); err != nil {
			return err
		}
	}
	if unknown := slices.Sorted(maps.Keys(object)); len(unknown) > 0 {
		return apierror.Invalid.Errorf("%s.%s is not a field of %s", path, unknown[0], wanted.Name())
	}
	return nil
}
