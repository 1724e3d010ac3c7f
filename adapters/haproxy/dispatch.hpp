#pragma once

// The frontend's second job: to send a request whose entry is known to a backend section.
//
// An upstream has one section however many rules use it, so that a change of endpoints costs the
// same whatever the number of routes. Each distinct list of steps in a section has a number, and a
// map gives the section and that number for each share of each entry.

#include "adapters/haproxy/backends.hpp"
#include "adapters/haproxy/filters.hpp"

namespace troupe::haproxy {

class dispatcher {
public:
  explicit dispatcher(const proxy_plan& plan) : plan_(plan) {}

  void add_entry(int number, const proxy_rule& rule, const arrival& from);

  /// The rules read `req.entry`, and leave `<section>/<number of the steps>` in `txn.target`.
  std::string rules() const;

  /// The files that the rules use, by name.
  string_map files() const;

  std::vector<backend> backends() const;

private:
  struct section {
    backend settings;
    std::map<steps, int> filters;
  };

  /// The section that sends to the upstream, or null if that cannot be expressed.
  section* section_for(const upstream& destination);
  /// The name of the file that holds the authorities, or empty if they cannot be read.
  std::string file_for(const std::string& authorities);
  void add_target(int entry, std::size_t share, section& home, const steps& all);
  void add_answer(int entry, std::size_t share, const steps& all);
  void add_split(int entry, const std::vector<proxy_backend>& backends);

  const proxy_plan& plan_;
  std::map<std::string, section> sections_;
  std::map<upstream, section*> upstreams_;
  string_map authority_names_;
  string_map authority_files_;
  std::string targets_;
  std::string splits_;
  std::size_t split_count_ = 0;
  std::size_t most_shares_ = 1;
};

} // namespace troupe::haproxy
