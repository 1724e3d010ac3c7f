#pragma once

// The parts that the schemas of several kinds share.

#include "adapters/manifests/schema.hpp"

namespace troupe::manifests {

/// Without anchors, to build other expressions from.
inline const std::string label_expression = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
inline const std::string domain_expression = label_expression + "(\\." + label_expression + ")*";

schema dns_label();
schema dns_name();
/// A DNS name that may start with `*.`.
schema hostname();
schema port();
bool is_ip_address(const std::string& text, int family);

/// A key of a ConfigMap or a Secret.
bool is_data_key(const std::string& key);
inline const std::string data_key_meaning = "up to 253 letters, digits, '-', '_' and '.'";

schema labels(std::size_t most = any_number);
/// Follows `map_of`, for keys like those of labels.
schema qualified_keys();
schema label_selector();
schema conditions();

/// A whole object: its type, its metadata with a `name` of this form, and `members`.
schema object_with(schema name, std::vector<member> members);

schema group_name();
schema kind_name();
schema object_name();

/// Names an object in the same namespace, by group, kind and name.
schema local_reference();
/// Names an object in any namespace, by group, kind and name.
schema typed_reference();
/// A reference whose group and kind have defaults, with `more` members.
schema reference(std::vector<member> more = {});
/// Follows `list_of`. References to one object, which is a `what`, must each name another section.
schema distinct_sections(std::string what);

} // namespace troupe::manifests
