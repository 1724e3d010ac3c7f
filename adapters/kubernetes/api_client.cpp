#include "adapters/kubernetes/api_client.hpp"

#include "adapters/kubernetes/event_recorder.hpp"
#include "adapters/kubernetes/versions.hpp"
#include "adapters/kubernetes/watch_reader.hpp"
#include "messages/kinds/resource_definition.hpp"

#include <algorithm>

namespace troupe::kubernetes {
namespace {

using query = std::vector<std::pair<std::string, std::string>>;

const std::string merge_patch = "application/merge-patch+json";
const std::string strategic_patch = "application/strategic-merge-patch+json";

/// The resource version makes the API server refuse the write if anyone else has written since.
json::object precondition(const metadata& meta, json::object others = {}) {
  return others.add("resourceVersion", meta.resource_version);
}

json::value encode_lease_spec(const lease& record) {
  return json::object{}
      .add("holderIdentity", record.holder)
      .add("leaseDurationSeconds", record.lasts.count())
      .add_unless_empty("acquireTime", record.acquired_at)
      .add("renewTime", record.renewed_at)
      .add("leaseTransitions", record.transitions);
}

class api_client final : public cluster {
public:
  api_client(const http::event_loop& loop, const access& how,
             http::renewing<identity>::fetch_function source, client_options options)
      : options_(std::move(options)),
        api_(loop, how, std::move(source)),
        events_(api_, options_.reporter) {}

  reply<object_page> list(scope where, page_request page) override {
    const bool is_first_page = page.continue_token.empty();
    return run_on(api_.home(), is_first_page && !where.type->built_in
                                   ? find_and_list(where, page)
                                   : fetch_page(where, page, default_path(where)));
  }

  reply<std::shared_ptr<watch_stream>> watch(scope where, watch_request request) override {
    auto sent = collection_request(where, default_path(where), "PartialObjectMetadata",
                                   {{"watch", "true"},
                                    {"allowWatchBookmarks", "true"},
                                    {"resourceVersion", request.resource_version},
                                    {"timeoutSeconds", std::to_string(request.timeout.count())}});
    sent.timeout = std::min(sent.timeout, request.patience);
    return run_on(api_.home(),
                  open_watch(std::move(sent), codec_of(*where.type), request.patience));
  }

  reply<shared<object>> get(const kind& type, object_key key) override {
    return for_object(type, request_to(address_of(type, key)));
  }

  reply<shared<object>> save(const kind& type, shared<object> changed, object_part part,
                             write_permit permit) override {
    const auto& encoders = codec_of(type);
    auto address = address_of(type, changed->meta.key);
    auto meta = precondition(changed->meta);
    json::object patch;
    if (part == object_part::status) {
      address = address.below({"status"});
      patch.add("status", encoders.encode_status(*changed));
    } else {
      meta.add("finalizers", json::array(changed->meta.finalizers));
      if (encoders.encode_annotations)
        meta.add("annotations", encoders.encode_annotations(*changed));
    }
    auto sent =
        write_to(address, "PATCH", encoders.merges_conditions ? strategic_patch : merge_patch,
                 patch.add("metadata", meta));
    sent.permit = std::move(permit);
    return for_object(type, std::move(sent));
  }

  reply<shared<object>> save_lease(lease changed) override {
    string_map annotations;
    if (changed.seeks_successor)
      annotations[successor_annotation] = changed.has_successor ? "found" : "wanted";
    return for_object(lease::type,
                      replacement_of(lease::type, changed.meta,
                                     json::object{}.add("spec", encode_lease_spec(changed)),
                                     json::object{}.add_unless_empty("annotations", annotations)));
  }

  reply<shared<object>> store(const kind& type, shared<object> whole,
                              write_permit permit) override {
    const auto& encoders = codec_of(type);
    auto sent = replacement_of(type, whole->meta, encoders.encode_whole(*whole),
                               encoders.encode_own_metadata ? encoders.encode_own_metadata(*whole)
                                                            : json::object{});
    sent.permit = std::move(permit);
    return for_object(type, std::move(sent));
  }

  reply<done> announce(const kind& type, metadata about, notice what,
                       write_permit permit) override {
    return run_on(api_.home(),
                  events_.record(type, std::move(about), std::move(what), std::move(permit)));
  }

private:
  const codec& codec_of(const kind& type) const {
    const auto found = std::ranges::find(options_.codecs, &type, &codec::type);
    if (found == options_.codecs.end())
      throw std::logic_error{"no codec for the kind " + std::string{type.name}};
    return *found;
  }

  http::url address_of(const kind& type, const object_key& key) const {
    return api_.server().below(versions_.path_of(type, key.ns)).below({key.name});
  }

  http::request request_to(http::url address) const {
    return {.address = std::move(address),
            .headers = {{"user-agent", options_.user_agent}},
            .timeout = options_.timeout};
  }

  http::request write_to(http::url address, std::string method, const std::string& content_type,
                         const json::object& body) const {
    auto sent = request_to(std::move(address));
    sent.method = std::move(method);
    sent.headers["content-type"] = content_type;
    sent.body = body.str();
    return sent;
  }

  /// The request creates the object if `meta` has no resource version.
  http::request replacement_of(const kind& type, const metadata& meta, json::object body,
                               json::object own_metadata) const {
    const bool is_new = meta.resource_version.empty();
    body.add("apiVersion", type.api_version)
        .add("kind", type.name)
        .add("metadata", precondition(meta, std::move(own_metadata)).add("name", meta.key.name));
    return write_to(is_new ? api_.server().below(versions_.path_of(type, meta.key.ns))
                           : address_of(type, meta.key),
                    is_new ? "POST" : "PUT", "application/json", body);
  }

  std::vector<std::string> default_path(const scope& where) const {
    return versions_.path_of(*where.type, where.ns);
  }

  http::request collection_request(const scope& where, const std::vector<std::string>& path,
                                   const std::string& metadata_kind, query parameters) const {
    parameters.emplace_back("fieldSelector", where.name.empty()
                                                 ? std::string{where.type->field_selector}
                                                 : "metadata.name=" + where.name);
    parameters.emplace_back("labelSelector", find_or(options_.label_selectors, where.type,
                                                     std::string{where.type->label_selector}));
    auto sent = request_to(api_.server().below(path, parameters));
    if (where.type->loaded_on_demand)
      sent.headers["accept"] = "application/json;as=" + metadata_kind + ";g=meta.k8s.io;v=v1";
    return sent;
  }

  reply<shared<object>> for_object(const kind& type, http::request sent) {
    return run_on(api_.home(), fetch_object(std::move(sent), codec_of(type)));
  }

  task<result<shared<object>>> fetch_object(http::request sent, const codec& decoder) {
    const auto answer = co_await api_.send(std::move(sent));
    auto found = answer ? json::decode(answer->body, decoder.decode) : answer.error();
    // Some other document would read as an object with nothing set, such as a Lease that is free.
    if (found && (*found)->meta.resource_version.empty())
      co_return failure{fault::unavailable, "the answer is not a Kubernetes object"};
    co_return found;
  }

  /// Lists a custom resource under the first version that the cluster serves.
  task<result<object_page>> find_and_list(scope where, page_request page) {
    const auto& type = *where.type;
    if (versions_.was_missing(type)) {
      if (auto why = co_await explain_not_found(type); why.code == missing_crd)
        co_return why;
    }
    auto candidates = codec_of(type).older_versions;
    candidates.insert(candidates.begin(), "");
    for (const auto version : candidates) {
      auto fetched =
          co_await fetch_page(where, page, served_versions::path_at(type, where.ns, version));
      if (fetched)
        versions_.note_served(type, version);
      if (!fetched.failed_with(fault::not_found))
        co_return fetched;
    }
    co_return co_await explain_not_found(type);
  }

  /// Only a list that succeeds and is empty proves a CRD absent: whatever made one 404 can make
  /// two.
  task<failure> explain_not_found(const kind& type) {
    const scope its_crd{&resource_definition::type, "", definition_name(type)};
    const auto listed = co_await fetch_page(its_crd, {}, default_path(its_crd));
    if (!listed)
      co_return failure{fault::not_found, "the list is not found, and its CRD cannot be read: "
                                              + listed.error().message};
    if (!listed->objects.empty())
      co_return failure{fault::unavailable,
                        "the CRD " + its_crd.name
                            + " exists, but no version of it that Troupe reads is served"};
    versions_.note_missing(type);
    co_return failure{fault::not_found, "there is no CRD " + its_crd.name, missing_crd};
  }

  task<result<object_page>> fetch_page(scope where, page_request wanted,
                                       std::vector<std::string> path) {
    const auto& decoder = codec_of(*where.type);
    const auto answer = co_await api_.send(
        collection_request(where, path, "PartialObjectMetadataList",
                           {{"limit", wanted.limit > 0 ? std::to_string(wanted.limit) : ""},
                            {"continue", wanted.continue_token}}));
    if (!answer)
      co_return answer.error();
    auto page = json::decode(answer->body, [&](json::view list) {
      return object_page{list["items"].each(decoder.decode),
                         list["metadata"]["resourceVersion"].text(),
                         list["metadata"]["continue"].text()};
    });
    // Taking some other document for an empty list would delete everything.
    if (page && page->resource_version.empty())
      co_return failure{fault::unavailable, "the answer is not a Kubernetes list"};
    co_return page;
  }

  task<result<std::shared_ptr<watch_stream>>> open_watch(http::request sent, const codec& decoder,
                                                         duration patience) {
    const auto body = co_await api_.open(std::move(sent));
    if (!body)
      co_return body.error();
    co_return read_watch(api_.home(), *body, decoder, patience);
  }

  client_options options_;
  session api_;
  event_recorder events_;
  served_versions versions_;
};

} // namespace

result<std::shared_ptr<cluster>> make_client(const http::event_loop& loop, const access& how,
                                             client_options options) {
  auto source = identity_source(how);
  if (!source)
    return source.error();
  return {std::make_shared<api_client>(loop, how, std::move(*source), std::move(options))};
}

} // namespace troupe::kubernetes
