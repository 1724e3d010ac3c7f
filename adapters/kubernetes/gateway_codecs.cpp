#include "adapters/kubernetes/gateway_codecs.hpp"

namespace troupe::kubernetes {
namespace {

template <class Value>
Value look_up(const std::map<std::string_view, Value>& table, const std::string& key,
              Value otherwise) {
  const auto found = table.find(key);
  return found == table.end() ? otherwise : found->second;
}

std::optional<object_ref> decode_parameters(json::view ref, const std::string& usual_ns) {
  if (!ref)
    return std::nullopt;
  return object_ref{decode_group_kind(ref), {ref["namespace"].text(usual_ns), ref["name"].text()}};
}

void fill_class(json::view source, gateway_class& into) {
  into.controller_name = source["spec"]["controllerName"].text();
  into.parameters = decode_parameters(source["spec"]["parametersRef"], "");
  into.conditions = decode_conditions(source["status"]["conditions"]);
}

std::vector<label_requirement> decode_selector(json::view selector) {
  using test = label_requirement::test;
  static const std::map<std::string_view, test> operators{{"In", test::in},
                                                          {"NotIn", test::not_in},
                                                          {"Exists", test::exists},
                                                          {"DoesNotExist", test::does_not_exist}};
  auto requirements = selector["matchExpressions"].each([](json::view each) {
    return label_requirement{each["key"].text(),
                             look_up(operators, each["operator"].text(), test::invalid),
                             each["values"].texts()};
  });
  for (const auto& [key, value] : selector["matchLabels"].text_map())
    requirements.push_back({key, test::in, {value}});
  return requirements;
}

std::vector<group_kind> decode_route_kinds(json::view kinds) {
  return kinds.each([](json::view each) { return decode_group_kind(each, gateway_group); });
}

listener decode_listener(json::view source) {
  using from = listener::namespaces;
  static const std::map<std::string_view, from> choices{
      {"Same", from::same}, {"All", from::all}, {"Selector", from::selected}};
  const auto namespaces = source["allowedRoutes"]["namespaces"];
  auto routes_from = look_up(choices, namespaces["from"].text("Same"), from::none);
  // An empty selector selects everything, and an absent one nothing.
  if (routes_from == from::selected && !namespaces["selector"])
    routes_from = from::none;
  return {.name = source["name"].text(),
          .hostname = source["hostname"].text(),
          .port = source["port"].integer(),
          .protocol = source["protocol"].text(),
          .routes_from = routes_from,
          .namespace_selector = decode_selector(namespaces["selector"]),
          .route_kinds = decode_route_kinds(source["allowedRoutes"]["kinds"])};
}

gateway_status decode_gateway_status(json::view status) {
  return {status["addresses"].each([](json::view address) { return address["value"].text(); }),
          decode_conditions(status["conditions"]), status["listeners"].each([](json::view each) {
            return listener_status{each["name"].text(), decode_route_kinds(each["supportedKinds"]),
                                   each["attachedRoutes"].integer(),
                                   decode_conditions(each["conditions"])};
          })};
}

void fill_gateway(json::view source, gateway& into) {
  const auto spec = source["spec"];
  into.record =
      decode_record(source["metadata"]["annotations"][record_annotation].text(), into.meta.uid);
  into.class_name = spec["gatewayClassName"].text();
  into.listeners = spec["listeners"].each(decode_listener);
  into.parameters = decode_parameters(spec["infrastructure"]["parametersRef"], into.meta.key.ns);
  into.requests_addresses = !spec["addresses"].items().empty();
  into.labels_infrastructure = !spec["infrastructure"]["labels"].members().empty()
                               || !spec["infrastructure"]["annotations"].members().empty();
  if (spec["allowedListeners"]["namespaces"]["from"].text("None") != "None")
    into.unsupported_fields.emplace_back("spec.allowedListeners");
  if (!spec["tls"].members().empty())
    into.unsupported_fields.emplace_back("spec.tls");
  if (spec["defaultScope"].text("None") != "None")
    into.unsupported_fields.emplace_back("spec.defaultScope");
  into.status = decode_gateway_status(source["status"]);
}

json::value encode_listener_status(const listener_status& status) {
  const auto encode_kind = [](const group_kind& each) -> json::value {
    return json::object{}.add("group", each.group).add("kind", each.kind);
  };
  return json::object{}
      .add("name", status.name)
      .add("supportedKinds", json::array(status.supported_kinds, encode_kind))
      .add("attachedRoutes", status.attached_routes)
      .add("conditions", encode_conditions(status.conditions));
}

json::value encode_gateway_status(const gateway& subject) {
  const auto encode_address = [](const std::string& address) -> json::value {
    return json::object{}.add("type", "IPAddress").add("value", address);
  };
  return json::object{}
      .add("addresses", json::array(subject.status.addresses, encode_address))
      .add("conditions", encode_conditions(subject.status.conditions))
      .add("listeners", json::array(subject.status.listeners, encode_listener_status));
}

json::value encode_gateway_annotations(const gateway& subject) {
  return json::object{}.add(record_annotation,
                            subject.record ? json::value{encode_record(*subject.record)} : nullptr);
}

void fill_grant(json::view source, reference_grant& into) {
  into.from = source["spec"]["from"].each([](json::view each) {
    return reference_grant::source{decode_group_kind(each), each["namespace"].text()};
  });
  into.to = source["spec"]["to"].each([](json::view each) {
    return reference_grant::target{decode_group_kind(each), each["name"].text()};
  });
}

} // namespace

std::vector<codec> gateway_codecs() {
  auto classes = codec_for<gateway_class>(fill_class);
  classes.encode_status = encoder(encode_bare_status<gateway_class>);
  auto gateways = codec_for<gateway>(fill_gateway);
  gateways.encode_status = encoder(encode_gateway_status);
  gateways.encode_annotations = encoder(encode_gateway_annotations);
  return {classes,
          gateways,
          codec_for<reference_grant>(fill_grant),
          http_route_codec(),
          gateway_config_codec(),
          config_map_codec()};
}

} // namespace troupe::kubernetes
