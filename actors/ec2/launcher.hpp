#pragma once

#include "actors/ec2/controllers.hpp"
#include "actors/ec2/cooldown.hpp"
#include "actors/ec2/prior_search.hpp"
#include "actors/ec2/reports.hpp"

namespace troupe::ec2 {

inline constexpr duration tag_search_interval = 5s;

/// Gets an object its instance, exactly once. Three things see to that: the request is recorded on
/// the object before it is sent; its token comes from that record, so a repeat by any replica is
/// harmless; and it tags the instance, so that it can be found without sending it again.
class launcher {
public:
  launcher(context& self, const ec2_options& options, cooldown& pause)
      : self_(self), options_(options), pause_(pause), prior_(self, *options.cloud) {}

  /// Takes a step towards an instance whose ID is in status.
  task<outcome> launch();

  /// For an object that is being deleted: puts the ID of any instance that was launched in status.
  /// Returns whether it is settled that there is one, or none.
  task<result<bool>> trace();

  /// Gives up on the recorded launch, whose instance has been terminated.
  task<result<done>> move_on();

  /// Another leader may have launched since.
  void doubt() {
    knows_nothing_was_launched_ = false;
    launched_.reset();
    in_doubt_since_.reset();
  }

private:
  task<outcome> obtain();
  /// The first of these two is for a record that is closed, or missing, and the second for one that
  /// is open.
  task<outcome> begin_launch();
  task<outcome> resume_launch();
  task<outcome> hold(rejection why);
  /// Records the spec as the one that is sent, under the next token if `needs_new_token`.
  task<result<done>> open_record(bool needs_new_token);
  /// `is_in_doubt` says that an earlier request may have launched something that does not show yet.
  task<outcome> request(bool is_in_doubt);
  task<result<observed_instance>> find_by_tag(launch_record record);
  task<result<done>> record_id();
  task<result<done>> keep_or_move_on();
  bool may_have_launched() const;
  shared<ec2_instance> subject() const { return self_.subject<ec2_instance>(); }

  context& self_;
  const ec2_options& options_;
  cooldown& pause_;
  prior_search prior_;
  std::optional<instant> turn_at_;
  /// An instance whose ID has yet to reach status.
  observed_instance launched_;
  /// When the last request that may have taken effect was made, at the latest.
  std::optional<instant> in_doubt_since_;
  /// The record may still be open, if the write that closes it met a conflict.
  bool knows_nothing_was_launched_ = false;
  /// EC2 has said that the token belongs to a request with other parameters.
  bool is_token_taken_ = false;
};

} // namespace troupe::ec2
