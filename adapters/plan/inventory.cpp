#include "adapters/plan/inventory.hpp"

#include "messages/kinds/namespace.hpp"
#include "messages/kinds/node.hpp"

#include <algorithm>

namespace troupe::plan {
namespace {

/// Objects that are applied together are equally new, and newer than any other.
constexpr std::string_view not_created_yet = "9999-12-31T23:59:59Z";
constexpr int first_node_port = 30'000;
const std::string name_label = "kubernetes.io/metadata.name";

/// Ours are those of the object that is there, since a manifest that lacks them leaves them be.
string_map stored_annotations(json::view written, const kubernetes::codec& codec,
                              const object* old) {
  auto annotations = written["annotations"].text_map();
  if (old != nullptr && codec.encode_annotations)
    std::ignore = json::read(codec.encode_annotations(*old).str(), [&](json::view ours) {
      for (const auto& [key, value] : ours.members())
        annotations[key] = value.text();
    });
  return annotations;
}

json::object stored_metadata(const manifests::manifest& given, json::view written,
                             const kubernetes::codec& codec, const object* old) {
  auto meta = json::object{}
                  .add("name", given.key.name)
                  .add("namespace", given.key.ns)
                  .add("labels", written["labels"].text_map())
                  .add("annotations", stored_annotations(written, codec, old));
  // An object that was exported from a cluster keeps its age, which decides precedence.
  if (old == nullptr)
    return meta.add("uid", "assigned-on-creation")
        .add("generation", 1)
        .add("creationTimestamp", written["creationTimestamp"].text(not_created_yet));
  return meta.add("uid", old->meta.uid)
      .add("generation", old->meta.generation + 1)
      .add("creationTimestamp", old->meta.created_at)
      .add("finalizers", json::array(old->meta.finalizers))
      .add_if(old->meta.deleting, "deletionTimestamp", not_created_yet);
}

/// What the API server would answer to a read, after the manifest was applied.
shared<object> as_stored(const manifests::manifest& given, const kubernetes::codec& codec,
                         const object* old) {
  const auto merged = json::decode(given.json, [&](json::view written) {
    json::object stored;
    for (const auto& [name, member] : written.members())
      if (name != "metadata" && (name != "status" || codec.type == &cluster_node::type))
        stored.add(name, json::value::verbatim(member.dump()));
    if (old != nullptr && codec.encode_status)
      stored.add("status", codec.encode_status(*old));
    return stored.add("metadata", stored_metadata(given, written["metadata"], codec, old)).str();
  });
  const auto decoded = merged ? json::decode(*merged, codec.decode) : merged.error();
  if (!decoded)
    throw std::invalid_argument{given.origin + ": " + decoded.error().message};
  return *decoded;
}

/// A Node's status is its kubelet's to write, so a manifest's counts only if the Node is new.
shared<object> with_live_status(cluster_node given, const cluster_node& old) {
  given.address = old.address;
  given.is_ready = old.is_ready;
  return share(std::move(given));
}

bool gets_node_ports(const manifests::manifest& given) {
  const auto type =
      json::decode(given.json, [](json::view root) { return root["spec"]["type"].text(); });
  return type && (*type == "NodePort" || *type == "LoadBalancer");
}

/// The API server keeps the node ports that it has assigned, and assigns the rest.
shared<object> with_node_ports(service given, const service* old, inventory& stock) {
  const auto assigned = old != nullptr ? old->ports : std::vector<service::port>{};
  for (auto& port : given.ports) {
    const auto before = std::ranges::find(assigned, port.name, &service::port::name);
    if (port.node_port == 0 && before != assigned.end())
      port.node_port = before->node_port;
    if (port.node_port == 0)
      port.node_port = first_node_port + stock.invented_node_ports++;
  }
  return share(std::move(given));
}

/// Adds what the cluster gives an object, whatever its manifest says.
shared<object> completed(shared<object> stored, const object* old, const manifests::manifest& given,
                         inventory& stock) {
  if (const auto* node = dynamic_cast<const cluster_node*>(stored.get());
      node != nullptr && old != nullptr)
    return with_live_status(*node, dynamic_cast<const cluster_node&>(*old));
  if (const auto* target = dynamic_cast<const service*>(stored.get());
      target != nullptr && gets_node_ports(given))
    return with_node_ports(*target, dynamic_cast<const service*>(old), stock);
  return stored;
}

void add_namespace(inventory& stock, const std::string& name) {
  cluster_namespace implied;
  implied.meta.key.name = name;
  implied.labels.edit()[name_label] = name;
  if (!name.empty())
    stock.objects[&cluster_namespace::type].emplace(implied.meta.key, share(implied));
}

balancer likely_balancer(const gateway& subject) {
  const bool is_network = std::ranges::all_of(subject.listeners, [](const listener& each) {
    return each.protocol == "TCP" || each.protocol == "UDP" || each.tls.is_passthrough;
  });
  return is_network ? balancer::network : balancer::load_balancer;
}

std::string likely_controller(const gateway& subject, const gateway_options& options) {
  const auto is_old = [&](const std::string& name) {
    return options.former && options.former->is_its_name(name);
  };
  // A controller's name starts with the API group of its configs.
  const bool names_old_config =
      subject.parameters && std::ranges::any_of(options.other_controllers, [&](const auto& each) {
        return is_old(each.first) && each.first.starts_with(subject.parameters->type.group + "/");
      });
  for (const auto& [name, type] : options.other_controllers)
    if (type == likely_balancer(subject) && is_old(name) == names_old_config)
      return name;
  return options.controller_name;
}

void add_assumed_class(inventory& stock, const std::string& name,
                       const std::string& controller_name) {
  config_map defaults;
  // No real ConfigMap can have this name.
  defaults.meta.key = {"(assumed)", "defaults"};
  defaults.settings = {.compartment_id = "ocid1.compartment.unknown",
                       .subnet_ids = std::vector<std::string>{"ocid1.subnet.unknown"},
                       .allows_overrides = true};
  stock.objects[&config_map::type][defaults.meta.key] = share(defaults);

  gateway_class assumed;
  assumed.meta.key.name = name;
  assumed.controller_name = controller_name;
  assumed.parameters = object_ref{{"", "ConfigMap"}, defaults.meta.key};
  if (stock.objects[&gateway_class::type].emplace(assumed.meta.key, share(assumed)).second)
    stock.notes.push_back("GatewayClass " + name
                          + " is not in the input, so it is taken to be Troupe's, and to create "
                            "load balancers with the default settings.");
}

void add_assumed_certificates(inventory& stock, const std::vector<listener>& listeners) {
  for (const auto& listener : listeners) {
    for (const auto& ref : listener.tls.certificates) {
      secret assumed;
      assumed.meta.key = ref.key;
      assumed.keys = {.chain = "(assumed)",
                      .private_key = secret_text{"(assumed)"},
                      .expires_at = wall_time::max()};
      if (rules::names_a<secret>(ref)
          && stock.objects[&secret::type].emplace(ref.key, share(assumed)).second)
        stock.notes.push_back(
            "Secret " + to_string(ref.key)
            + " is not in the input, so it is taken to hold a valid certificate.");
    }
  }
}

} // namespace

const kubernetes::codec& codec_of(const kind& type) {
  return *std::ranges::find(kubernetes::all_codecs(), &type, &kubernetes::codec::type);
}

inventory take_inventory(const objects_by_kind& live, const std::vector<manifests::manifest>& input,
                         const std::vector<kubernetes::codec>& codecs) {
  inventory stock{live};
  bool has_live_service = false;
  for (const auto& given : input) {
    const auto& codec =
        *std::ranges::find(codecs, given.kind, [](const auto& each) { return each.type->name; });
    auto& stored = stock.objects[codec.type][given.key];
    has_live_service = has_live_service || (stored && codec.type == &service::type);
    stored = completed(as_stored(given, codec, stored.get()), stored.get(), given, stock);
    stock.origins[{codec.type, given.key}] = given.origin;
  }
  for (const auto& given : input)
    add_namespace(stock, given.key.ns);
  if (has_live_service)
    stock.notes.emplace_back("Endpoints are taken as they are now. If a Service's selector or "
                             "targetPort changes, its backend sets will be rewritten too.");
  return stock;
}

void assume_classes(inventory& stock, const gateway_options& options) {
  for (const auto& each : all_of<gateway_class>(stock.objects))
    if (options.answers_to(each->controller_name))
      return;
  for (const auto& each : all_of<gateway>(stock.objects))
    add_assumed_class(stock, each->class_name, likely_controller(*each, options));
}

void assume_certificates(inventory& stock) {
  for (const auto& each : all_of<gateway>(stock.objects))
    add_assumed_certificates(stock, each->listeners);
  for (const auto& each : all_of<listener_set>(stock.objects))
    add_assumed_certificates(stock, each->listeners);
}

} // namespace troupe::plan
