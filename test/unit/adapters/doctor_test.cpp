#define CAF_SUITE doctor

#include "adapters/doctor/findings.hpp"
#include "adapters/doctor/policy_language.hpp"
#include "adapters/doctor/security_rules.hpp"
#include "test/unit/support/checks.hpp"

namespace doctor_suite {

using namespace troupe;
using namespace troupe::doctor;
using namespace troupe::testing;

const grant in_web{iam_verb::manage, "load-balancers", "ocid1.compartment.web"};
const principal user{.user_id = "ocid1.user.me",
                     .groups = string_map{{"Net Admins", "ocid1.group.net"}}};

/// The statement is attached to the tenancy, or to one of the two compartments below it.
int grant_by(const std::string& statement, const principal& who = user,
             const grant& wanted = in_web, std::size_t depth = 0) {
  std::vector<policy_scope> ancestry{{"ocid1.tenancy.t", "acme"},
                                     {"ocid1.compartment.prod", "Prod"},
                                     {"ocid1.compartment.web", "Web"}};
  ancestry.at(depth).statements = {statement};
  return static_cast<int>(rule_on(wanted, who, ancestry).extent);
}

constexpr int no = static_cast<int>(granted::no);
constexpr int partly = static_cast<int>(granted::partly);
constexpr int perhaps = static_cast<int>(granted::perhaps);
constexpr int yes = static_cast<int>(granted::yes);

CAF_TEST(a statement is read as administrators write it) {
  const std::pair<const char*, int> cases[] = {
      {"Allow group 'Net Admins' to manage load-balancers in tenancy", yes},
      {"allow  GROUP Others, 'Default'/'net admins'\n TO Manage all-resources IN compartment prod",
       yes},
      {"Allow group id ocid1.group.net to manage load-balancers in compartment Prod:Web", yes},
      {"Allow any-group to manage load-balancers in compartment id ocid1.compartment.prod", yes},
      {"Allow any-user to {LOAD_BALANCER_CREATE, LOAD_BALANCER_UPDATE} in tenancy", partly},
      {"Allow any-user to {BUCKET_READ} in tenancy", no},
      {"Allow any-user to manage all-resources in tenancy where request.principal.id = "
       "'ocid1.cluster.x'",
       no},
      {"Allow any-user to manage all-resources in tenancy where request.principal.id = "
       "'ocid1.user.me'",
       yes},
      {"Allow any-user to use load-balancers in tenancy", no},
      {"Allow any-user to manage network-load-balancers in tenancy", no},
      {"Allow group Others to manage load-balancers in tenancy", no},
      {"Allow dynamic-group 'Net Admins' to manage load-balancers in tenancy", no},
      {"Allow service oke to manage load-balancers in tenancy", no},
      {"Allow any-user to manage load-balancers in compartment Web", no},
      {"Allow any-user to manage load-balancers in compartment Prod:Web:Deeper", no},
      {"Allow any-user to manage load-balancers in compartment id ocid1.compartment.other", no},
      {"Endorse any-user to manage load-balancers in any-tenancy", no},
      {"Allow", no},
      {"Allow any-user to manage load-balancers", no},
      {"", no},
  };
  for (const auto& [statement, want] : cases)
    CAF_CHECK_EQUAL(std::pair(std::string{statement}, grant_by(statement)),
                    std::pair(std::string{statement}, want));
}

CAF_TEST(a name is relative to the compartment that holds the policy) {
  const auto in_compartment = [](const std::string& name, std::size_t depth) {
    return grant_by("Allow any-user to manage load-balancers in compartment " + name, user, in_web,
                    depth);
  };
  CAF_CHECK_EQUAL(in_compartment("Web", 1), yes);
  CAF_CHECK_EQUAL(in_compartment("Web", 2), yes);
  CAF_CHECK_EQUAL(in_compartment("Prod", 2), no);
}

CAF_TEST(a family covers its members and its members cover it in part) {
  CAF_CHECK_EQUAL(grant_by("Allow any-user to manage virtual-network-family in tenancy", user,
                           {iam_verb::manage, "vcns"}),
                  yes);
  CAF_CHECK_EQUAL(grant_by("Allow any-user to use subnets in tenancy", user,
                           {iam_verb::use, "virtual-network-family"}),
                  partly);
}

CAF_TEST(a condition refuses only what is known to fail it) {
  const principal workload{.is = principal::type::workload, .account = {"troupe-system", "troupe"}};
  const std::pair<std::string, int> cases[] = {
      {"all {request.principal.type='workload', request.principal.cluster_id = 'ocid1.cluster.x'}",
       perhaps},
      {"request.principal.id = 'ocid1.cluster.x'", no},
      {"ALL{request.principal.type = 'workload', request.principal.namespace = 'other'}", no},
      {"any {request.principal.namespace = 'other', request.principal.service_account = 'troupe'}",
       yes},
      {"any {request.principal.type = 'cluster', request.principal.type = 'instance'}", no},
      {"request.principal.service_account != 'troupe'", no},
      {"request.principal.namespace = /troupe*/", perhaps},
  };
  for (const auto& [condition, want] : cases)
    CAF_CHECK_EQUAL(
        std::pair(condition,
                  grant_by("Allow any-user to manage load-balancers in tenancy where " + condition,
                           workload)),
        std::pair(condition, want));
  // Its blank has yet to be filled in.
  CAF_CHECK_EQUAL(grant_by(statement_for(in_web, workload), workload), no);
}

CAF_TEST(a rule must cover the direction and protocol and port and every address) {
  const network_peer source{parse_blocks({"10.0.20.0/24"}), {"ocid1.nsg.front"}};
  const std::pair<oci::flow, bool> cases[] = {
      {{.peer = "10.0.0.0/16", .ports = {8443, 8443}}, true},
      {{.peer = "0.0.0.0/0", .protocol = "all"}, true},
      {{.peer = "ocid1.nsg.front", .is_peer_a_group = true}, true},
      {{.peer = "ocid1.nsg.other", .is_peer_a_group = true}, false},
      {{.peer = "10.0.20.0/25"}, false},
      {{.peer = "::/0"}, false},
      {{.peer = "all-iad-services-in-oracle-services-network"}, false},
      {{.is_egress = true, .peer = "0.0.0.0/0"}, false},
      {{.peer = "0.0.0.0/0", .protocol = oci::udp_number}, false},
      {{.peer = "0.0.0.0/0", .ports = {1, 8442}}, false},
  };
  for (const auto& [rule, want] : cases)
    CAF_CHECK_EQUAL(std::pair(to_string(rule), admits({rule}, false, source, 8443)),
                    std::pair(to_string(rule), want));
}

CAF_TEST(many findings are cut short and the worst stay) {
  findings found{"gateways"};
  for (int index = 0; index < 30; ++index)
    found.warn(std::to_string(index), "Wait.");
  found.fail("broken", "Mend it.");
  found.fail("broken", "Mend it.");
  const auto checks = found.or_pass("all is well");
  CAF_REQUIRE_EQUAL(checks.size(), 21U);
  CAF_CHECK_EQUAL(checks.front().detail, "broken");
  CAF_CHECK_EQUAL(checks.back().detail, "and 11 more");
}

CAF_TEST(checks in a row show their remedy once) {
  const auto text =
      to_text({{"a", verdict::skip, "x", "Mend it."}, {"b", verdict::skip, "y", "Mend it."}});
  CAF_CHECK(text.starts_with("skip  a  x\nskip  b  y\n      -> Mend it.\n\n"));
}

CAF_TEST(a name cannot drive the terminal or forge a line) {
  const report checks{{"subnets", verdict::fail, "subnet \x1b[2J\npass  all", "Rename \x1b[2J."}};
  CAF_CHECK_EQUAL(to_text(checks),
                  "fail  subnets  subnet \\x1b[2J\\x0apass  all\n      -> Rename \\x1b[2J.\n"
                  "\n0 passed, 1 failed, 0 warned, 0 skipped.\n");
}

} // namespace doctor_suite
