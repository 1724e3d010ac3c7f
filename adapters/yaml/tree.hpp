#pragma once

// What YAML and JSON are both parsed into: values that know their lines.

#include "messages/base/object.hpp"

#include <optional>
#include <stdexcept>

namespace troupe::yaml {

/// Something is wrong at a line of the file being read.
class bad_input : public std::runtime_error {
public:
  bad_input(std::size_t at, const std::string& message) : runtime_error(message), line(at) {}

  std::size_t line;
};

/// The text is not in the language that it was parsed as.
class bad_syntax : public bad_input {
public:
  using bad_input::bad_input;
};

struct node;

/// A map's member, a list's item or a file's document. Only the first has a name.
struct entry {
  std::string name;
  std::size_t line = 0;
  shared<node> value;
  /// The line of an earlier member with this name, which this one replaced.
  std::size_t replaced_line = 0;
};

struct node {
  enum class shape : std::uint8_t { null, boolean, integer, real, string, list, map };

  shape is = shape::null;
  /// A scalar as it was written.
  std::string text;
  /// A boolean or a number as JSON spells it.
  std::string literal;
  std::vector<entry> entries;
  /// Roughly the bytes that it takes as JSON, and its levels, with aliases expanded.
  std::size_t weight = 0;
  std::size_t height = 0;
};

node string_node(std::string text);

/// One with no fraction is an integer, as it is once kubectl has sent it.
node number_node(std::string text, double value);

/// A copy of `map` with one member set, or removed by a null.
node with_member(node map, const std::string& name, node value);

/// Leaves out members that are null, as `kubectl apply` does.
std::string to_json(const node& value);

/// Assembles documents from a parser's events, and enforces the limits on them.
class tree_builder {
public:
  void open(node::shape container, std::size_t line);
  shared<node> close();

  /// True if the next scalar names a member.
  bool expects_name() const;
  /// The next value is YAML's `<<`: a map, or a list of maps, whose members are taken over.
  void merge_next(std::size_t line);

  shared<node> add(node scalar, std::size_t line);
  void add_again(const shared<node>& anchored, std::size_t line);

  std::vector<entry> take_documents() { return std::move(documents_); }

private:
  struct unfinished {
    node value;
    std::size_t line = 0;
    /// The member whose name has been read.
    std::optional<entry> member;
    bool is_merging = false;
    /// Each name's position, and whether a merge brought it.
    std::map<std::string, std::pair<std::size_t, bool>> seen;
  };

  void name(std::string text, std::size_t line);
  void attach(const shared<node>& value, std::size_t line);
  static void set(unfinished& map, entry member);
  static void merge(unfinished& map, const node& from, std::size_t line);

  std::vector<unfinished> open_;
  std::vector<entry> documents_;
  std::size_t values_ = 0;
  std::size_t expanded_ = 0;
};

} // namespace troupe::yaml
