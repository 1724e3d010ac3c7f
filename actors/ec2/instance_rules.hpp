#pragma once

// What an instance's state, tags and errors mean. All of it is pure.

#include "messages/base/rejection.hpp"
#include "messages/kinds/ec2_instance.hpp"

namespace troupe::ec2 {

/// Live instances carry these tags, so their names must never change.
inline const std::string owner_tag = "troupe-owner-uid";
inline const std::string object_tag = "troupe-object";
inline const std::string launch_tag = "troupe-launch";

/// The spec's, and those that mark the instance as this object's.
string_map tags_for(const string_map& own, const metadata& owner);

/// An instance with no owner is taken over: status names it, and that is all the link there is.
bool belongs_to_another(const instance& seen, const metadata& owner);

struct adjustment {
  bool lacks_owner = false;
  string_map tags_to_add;
  std::set<std::string> tags_to_remove;
  /// The groups to set. With none, the instance keeps its own.
  std::set<std::string> security_groups;

  bool operator==(const adjustment&) const = default;
};

/// Whether the spec still has the groups that another operator left unapplied.
bool has_dormant_groups(const ec2_instance& subject);

/// `subject` has a record, which tells the tags that were ours from other people's.
adjustment adjustment_for(const ec2_instance& subject, const instance& seen);

struct readiness {
  truth status = truth::no;
  rejection why;
};

readiness readiness_of(const instance& seen);
readiness readiness_after(const failure& why, truth status = truth::no);

/// `status` with what EC2 says of the instance.
ec2_status describing(ec2_status status, const instance& seen);

/// The failure will pass by itself, and soon.
bool is_transient(const failure& why);
failure as_lasting(failure why);

} // namespace troupe::ec2
