#include "adapters/manifests/common_schemas.hpp"

#include "adapters/yaml/pattern.hpp"
#include "messages/base/http_text.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

namespace troupe::manifests {
namespace {

constexpr auto word_expression = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]";

bool is_qualified_name(const std::string& key) {
  static const yaml::pattern form{"^(" + domain_expression + "/)?" + word_expression + "$"};
  const auto name_start = key.find('/') + 1;
  return name_start <= 254 && key.size() - name_start <= 63 && form.matches(key);
}

/// The prefix of an annotation's key may have capitals, which that of a label's may not.
bool is_annotation_key(const std::string& key) {
  return is_qualified_name(to_lower(key));
}

constexpr auto key_meaning = "up to 63 letters, digits, '-', '_' and '.' that start and end with a "
                             "letter or digit, after an optional DNS name and '/'";

void limit_annotations(const field& annotations) {
  std::size_t bytes = 0;
  for (const auto& each : annotations.value().entries)
    bytes += each.name.size() + each.value->text.size();
  if (bytes > std::size_t{256} * 1024)
    annotations.reject("must take at most 256 KiB");
}

schema timestamp() {
  static const auto form =
      text()
      & matching("^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])T([01][0-9]|2[0-3])"
                 "(:[0-5][0-9]){2}(\\.[0-9]+)?(Z|[-+][0-9]{2}:[0-9]{2})$",
                 "a time such as 2025-01-31T12:00:00Z");
  return form;
}

schema object_metadata(schema name) {
  return record({
      required("name", std::move(name)),
      {"namespace", unless_empty(dns_label())},
      {"labels", labels()},
      {"annotations",
       map_of(text()) & with_keys(is_annotation_key, key_meaning) & limit_annotations},
      {"finalizers", list_of(text())},
      {"ownerReferences", list_of(open_record())},
      {"generateName", text()},
      {"uid", text()},
      {"resourceVersion", text()},
      {"generation", wide_integer()},
      {"creationTimestamp", timestamp()},
      {"deletionTimestamp", timestamp()},
      {"deletionGracePeriodSeconds", wide_integer()},
      {"managedFields", list_of(open_record())},
      {"selfLink", text()},
  });
}

std::string referent_of(const field& ref) {
  return fmt::format("{}/{}/{}/{}", ref["group"].text("gateway.networking.k8s.io"),
                     ref["kind"].text("Gateway"), ref["namespace"].text(), ref["name"].text());
}

} // namespace

// Those with an expression are static, so that it is compiled once.

schema dns_label() {
  static const auto form = text(1, 63)
                           & matching("^" + label_expression + "$",
                                      "lower-case letters and digits, with '-' only inside");
  return form;
}

schema dns_name() {
  static const auto form =
      text(1, 253)
      & matching("^" + domain_expression + "$",
                 "lower-case letters and digits, with '-' and '.' only inside");
  return form;
}

schema hostname() {
  static const auto form =
      text(1, 253)
      & matching("^(\\*\\.)?" + domain_expression + "$",
                 "a lower-case host name with no port, which may start with \"*.\"");
  return form;
}

schema kind_name() {
  static const auto form =
      text(1, 63) & matching("^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$", "a kind, such as Service");
  return form;
}

schema labels(std::size_t most) {
  static const auto value =
      unless_empty(text(1, 63)
                   & matching(std::string{"^"} + word_expression + "$",
                              "letters and digits, with '-', '_' and '.' only inside"));
  return map_of(value, most) & qualified_keys();
}

schema qualified_keys() {
  return with_keys(is_qualified_name, key_meaning);
}

schema port() {
  return integer(1, 65535);
}

bool is_ip_address(const std::string& text, int family) {
  in6_addr parsed{};
  return text.find('\0') == std::string::npos && inet_pton(family, text.c_str(), &parsed) == 1;
}

bool is_data_key(const std::string& key) {
  static const yaml::pattern form{"^[-._a-zA-Z0-9]+$"};
  return key.size() <= 253 && form.matches(key) && key != "." && !key.starts_with("..");
}

schema label_selector() {
  const auto requirement =
      record({required("key", text()), required("operator", text()), {"values", list_of(text())}});
  return record({{"matchLabels", map_of(text())}, {"matchExpressions", list_of(requirement)}});
}

schema conditions() {
  return list_of(open_record({{"type", text()},
                              {"status", text()},
                              {"reason", text()},
                              {"message", text()},
                              {"observedGeneration", wide_integer()},
                              {"lastTransitionTime", text()}}));
}

schema object_with(schema name, std::vector<member> members) {
  members.insert(members.begin(), {{"apiVersion", text()},
                                   {"kind", text()},
                                   required("metadata", object_metadata(std::move(name)))});
  return record(std::move(members));
}

schema group_name() {
  return unless_empty(dns_name());
}

schema object_name() {
  return text(1, 253);
}

schema local_reference() {
  return record({required("group", group_name()), required("kind", kind_name()),
                 required("name", object_name())});
}

schema typed_reference() {
  return record({required("group", group_name()),
                 required("kind", kind_name()),
                 required("name", object_name()),
                 {"namespace", dns_label()}});
}

schema reference(std::vector<member> more) {
  more.insert(more.begin(), {{"group", group_name()},
                             {"kind", kind_name()},
                             required("name", object_name()),
                             {"namespace", dns_label()}});
  return record(std::move(more));
}

/// A port does not tell two references apart in the standard channel.
schema distinct_sections(std::string what) {
  return [what = std::move(what)](const field& list) {
    const auto refs = list.items();
    for (auto later = refs.begin(); later != refs.end(); ++later)
      for (auto earlier = refs.begin(); earlier != later; ++earlier) {
        const auto one = (*earlier)["sectionName"].text();
        const auto other = (*later)["sectionName"].text();
        if (referent_of(*earlier) == referent_of(*later)
            && (one.empty() || other.empty() || one == other))
          later->reject(
              fmt::format("names the same {} as {}, so each needs a sectionName of its own", what,
                          earlier->path()));
      }
  };
}

} // namespace troupe::manifests
