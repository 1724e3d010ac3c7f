#define CAF_SUITE system
#include "test/unit/support/checks.hpp"

#include "adapters/system/base64.hpp"
#include "adapters/system/container_limits.hpp"
#include "adapters/system/system.hpp"
#include "adapters/telemetry/logging.hpp"
#include "test/unit/support/fixtures.hpp"

namespace system_suite {

using namespace troupe;
using namespace troupe::testing;

CAF_TEST(base64 follows RFC 4648 and ignores white space) {
  for (const auto& [plain, encoded] :
       string_map{{"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}}) {
    CHECK_EQUAL(to_base64(plain), encoded);
    CHECK_EQUAL(value_of(from_base64(encoded)), plain);
  }
  CHECK_EQUAL(value_of(from_base64("Zm9v\r\n YmFy\n")), "foobar");
  for (const auto* text : {"Zm9", "Zm9v!", "-----BEGIN CERTIFICATE-----", "Zm9v-Zm9"})
    CAF_CHECK(!from_base64(text));
}

CAF_TEST(a file that cannot be read is not an empty one) {
  const scratch_folder files;
  CHECK_EQUAL(value_of(read_file(files.write("empty", ""))), "");
  CHECK_EQUAL(value_of(read_file(files.write("long", std::string(100'000, 'x')))).size(), 100'000U);
  CHECK_CONTAINS(error_of(read_file(files.path() / "absent")).message, "absent");
  CAF_CHECK(!read_file(files.path()));
}

CAF_TEST(a program gets its words and variables with no shell between) {
  CHECK_EQUAL(value_of(run_program({{"echo", "$HOME; *"}}, 1min)), "$HOME; *\n");
  CHECK_EQUAL(value_of(run_program({{"printenv", "HOME"}, {{"HOME", "mine"}}}, 1min)), "mine\n");
}

CAF_TEST(a program that misbehaves is a failure) {
  CHECK_CONTAINS(error_of(run_program({{"troupe-absent"}}, 1min)).message, "cannot run");
  CHECK_CONTAINS(error_of(run_program({{"false"}}, 1min)).message, "failed");
  CHECK_CONTAINS(error_of(run_program({{"head", "-c", "2000000", "/dev/zero"}}, 1min)).message,
                 "1 MiB");
  for (const auto* script : {"exec sleep 10", "exec sleep 10 >&-"})
    CAF_CHECK(run_program({{"sh", "-c", script}}, 100ms).failed_with(fault::timed_out));
}

CAF_TEST(a CPU quota is rounded up and never adds cores) {
  const auto cores_with = [](const string_map& content) {
    const scratch_folder cgroup;
    for (const auto& [name, text] : content)
      cgroup.write(name, text);
    return usable_cores(cgroup.path());
  };
  const auto all = cores_with({});
  CHECK_EQUAL(cores_with({{"cpu.max", "max 100000\n"}}), all);
  CHECK_EQUAL(cores_with({{"cpu.max", "10000 100000\n"}}), 1U);
  CHECK_EQUAL(cores_with({{"cpu.max", "150000 100000\n"}}), std::min<std::size_t>(all, 2));
  CHECK_EQUAL(cores_with({{"cpu.max", "900000000 100000\n"}}), all);
  CHECK_EQUAL(cores_with({{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100"}}), all);
  CHECK_EQUAL(cores_with({{"cpu/cpu.cfs_quota_us", "50"}, {"cpu/cpu.cfs_period_us", "100"}}), 1U);
}

CAF_TEST(the memory limit is read from either version of cgroups) {
  const auto memory_with = [](const std::string& name, const std::string& text) {
    const scratch_folder cgroup;
    cgroup.write(name, text);
    return usable_memory(cgroup.path());
  };
  const auto unlimited = memory_with("other", "");
  CHECK_EQUAL(memory_with("memory.max", "134217728\n"), 134'217'728U);
  CHECK_EQUAL(memory_with("memory.max", "max\n"), unlimited);
  CHECK_EQUAL(memory_with("memory/memory.limit_in_bytes", "134217728\n"), 134'217'728U);
  CHECK_EQUAL(memory_with("memory/memory.limit_in_bytes", "9223372036854771712\n"), unlimited);
}

CAF_TEST(a log entry is one line in either format) {
  const wall_time when{86'400s + 1500us};
  const log_entry entry{log_level::warning, "Gateway/shop/a", "shop/a", "one\ntwo\x1b", "req"};
  CHECK_EQUAL(
      format_as_text(entry, when),
      R"(1970-01-02T00:00:00.001500Z warning Gateway/shop/a: one\x0atwo\x1b (request id req))");
  CHECK_EQUAL(format_as_json(entry, when),
              R"({"time":"1970-01-02T00:00:00.001500Z","level":"warning","actor":"Gateway/shop/a",)"
              R"("object":"shop/a","message":"one\ntwo\u001B","requestId":"req"})");
  CHECK_EQUAL(format_as_text({.message = "up"}, when), "1970-01-02T00:00:00.001500Z info    up");
}

} // namespace system_suite
