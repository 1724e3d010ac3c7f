#include "adapters/kubernetes/gateway_codecs.hpp"

#include "messages/kinds/gateway.hpp"
#include "messages/kinds/gateway_class.hpp"
#include "messages/kinds/listener_set.hpp"
#include "messages/kinds/reference_grant.hpp"

namespace troupe::kubernetes {
namespace {

std::optional<object_ref> decode_parameters(json::view ref, const std::string& default_ns) {
  return ref ? std::optional{decode_ref(ref, default_ns)} : std::nullopt;
}

void fill_class(json::view source, gateway_class& into) {
  into.controller_name = source["spec"]["controllerName"].text();
  into.parameters = decode_parameters(source["spec"]["parametersRef"], "");
  into.conditions = decode_conditions(source["status"]["conditions"]);
  into.supported_features = source["status"]["supportedFeatures"].each(
      [](json::view feature) { return feature["name"].text(); });
}

json::value encode_class_status(const gateway_class& subject) {
  const auto encode_feature = [](const std::string& name) -> json::value {
    return json::object{}.add("name", name);
  };
  return json::object{}
      .add("conditions", encode_conditions(subject.conditions))
      .add("supportedFeatures", json::array(subject.supported_features, encode_feature));
}

std::vector<label_requirement> decode_selector(json::view selector) {
  using test = label_requirement::test;
  static const std::map<std::string_view, test> operators{{"In", test::in},
                                                          {"NotIn", test::not_in},
                                                          {"Exists", test::exists},
                                                          {"DoesNotExist", test::does_not_exist}};
  auto requirements = selector["matchExpressions"].each([](json::view each) {
    return label_requirement{each["key"].text(),
                             find_or(operators, each["operator"].text(), test::invalid),
                             each["values"].texts()};
  });
  for (const auto& [key, value] : selector["matchLabels"].text_map())
    requirements.push_back({key, test::in, {value}});
  return requirements;
}

std::vector<group_kind> decode_route_kinds(json::view kinds) {
  return kinds.each([](json::view each) { return decode_group_kind(each, gateway_group); });
}

namespace_filter decode_namespaces(json::view namespaces, std::string_view standard) {
  using choice = namespace_filter::choice;
  static const std::map<std::string_view, choice> choices{
      {"Same", choice::same}, {"All", choice::all}, {"Selector", choice::selected}};
  const auto from = find_or(choices, namespaces["from"].text(standard), choice::none);
  // An empty selector selects everything, and an absent one nothing.
  if (from == choice::selected && !namespaces["selector"])
    return {choice::none};
  return {from, decode_selector(namespaces["selector"])};
}

std::vector<listener> decode_listeners(json::view list, const std::string& ns) {
  return list.each([&](json::view source) {
    const auto tls = source["tls"];
    return listener{.name = source["name"].text(),
                    .hostname = source["hostname"].text(),
                    .port = source["port"].integer(),
                    .protocol = source["protocol"].text(),
                    .routes_from = decode_namespaces(source["allowedRoutes"]["namespaces"], "Same"),
                    .route_kinds = decode_route_kinds(source["allowedRoutes"]["kinds"]),
                    .tls = {tls["mode"].text() == "Passthrough",
                            decode_refs(tls["certificateRefs"], ns, "Secret"),
                            tls["options"].text_map(),
                            decode_refs(tls["frontendValidation"]["caCertificateRefs"], ns)},
                    .has_filters = !source["filters"]["requests"].items().empty()};
  });
}

listener_status decode_listener_status(json::view status) {
  return {status["name"].text(), decode_route_kinds(status["supportedKinds"]),
          status["attachedRoutes"].integer(), decode_conditions(status["conditions"])};
}

gateway_status decode_gateway_status(json::view status) {
  return {status["addresses"].each([](json::view address) { return address["value"].text(); }),
          decode_conditions(status["conditions"]), status["listeners"].each(decode_listener_status),
          status["attachedListenerSets"].integer()};
}

void fill_gateway_tls(json::view tls, gateway& into) {
  const auto decode = [&](json::view config) {
    const auto validation = config["validation"];
    return client_validation{decode_refs(validation["caCertificateRefs"], into.meta.key.ns),
                             validation["mode"].text() == "AllowInsecureFallback"};
  };
  into.default_validation = decode(tls["frontend"]["default"]);
  for (const auto& each : tls["frontend"]["perPort"].items())
    into.validation_by_port[each["port"].integer()] = decode(each["tls"]);
}

void fill_gateway(json::view source, gateway& into) {
  const auto spec = source["spec"];
  auto record = decode_record(source["metadata"]["annotations"][record_annotation].text());
  (record && record->gateway_uid == into.meta.uid ? into.record : into.copied_record) =
      std::move(record);
  for (const auto& [key, value] : source["metadata"]["annotations"].members())
    if (key.starts_with(troupe_group) && key != record_annotation)
      into.annotations[key] = value.text();
  into.class_name = spec["gatewayClassName"].text();
  into.listeners = decode_listeners(spec["listeners"], into.meta.key.ns);
  into.parameters = decode_parameters(spec["infrastructure"]["parametersRef"], into.meta.key.ns);
  into.addresses = spec["addresses"].each([](json::view address) {
    return requested_address{address["type"].text("IPAddress"), address["value"].text(),
                             address["routability"].text()};
  });
  into.infrastructure_labels = spec["infrastructure"]["labels"].text_map();
  into.infrastructure_annotations = spec["infrastructure"]["annotations"].text_map();
  into.listener_sets_from = decode_namespaces(spec["allowedListeners"]["namespaces"], "None");
  fill_gateway_tls(spec["tls"], into);
  // The CRDs had `backendTLS` until v1.4.
  for (const auto& backend : {spec["backendTLS"], spec["tls"]["backend"]})
    if (const auto ref = backend["clientCertificateRef"])
      into.client_certificate = decode_ref(ref, into.meta.key.ns, "Secret");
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
      .add("listeners", json::array(subject.status.listeners, encode_listener_status))
      .add("attachedListenerSets", subject.status.attached_listener_sets);
}

void fill_listener_set(json::view source, listener_set& into) {
  const auto& key = into.meta.key;
  if (const auto parent = decode_parent(source["spec"]["parentRef"]); parent.is_gateway())
    into.gateway_key = parent.resolved_from(key.ns);
  into.listeners = decode_listeners(source["spec"]["listeners"], key.ns);
  for (auto& listener : into.listeners)
    listener.set = key;
  into.status = {decode_conditions(source["status"]["conditions"]),
                 source["status"]["listeners"].each(decode_listener_status)};
}

json::value encode_listener_set_status(const listener_set& subject) {
  return json::object{}
      .add("conditions", encode_conditions(subject.status.conditions))
      .add("listeners", json::array(subject.status.listeners, encode_listener_status));
}

json::value encode_gateway_annotations(const gateway& subject) {
  const auto& record = subject.record ? subject.record : subject.copied_record;
  return json::object{}.add(record_annotation,
                            record ? json::value{encode_record(*record)} : nullptr);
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
  classes.encode_status = encoder(encode_class_status);
  auto gateways = codec_for<gateway>(fill_gateway);
  gateways.encode_status = encoder(encode_gateway_status);
  gateways.encode_annotations = encoder(encode_gateway_annotations);
  auto sets = codec_for<listener_set>(fill_listener_set);
  sets.encode_status = encoder(encode_listener_set_status);
  auto all = route_codecs();
  append(all, policy_codecs());
  append(all, {classes, gateways, sets, codec_for<reference_grant>(fill_grant),
               gateway_config_codec(), config_map_codec()});
  return all;
}

} // namespace troupe::kubernetes
