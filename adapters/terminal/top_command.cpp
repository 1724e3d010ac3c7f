#include "adapters/terminal/top_view.hpp"

namespace troupe::terminal {
namespace {

using std::chrono::steady_clock;

constexpr duration shortest_interval = 100ms;
constexpr std::size_t rows_without_a_screen = 50;

task<result<snapshot>> take_snapshot(console_client& console, selection chosen, screen_size size) {
  const auto overview = co_await console.get("overview");
  if (!overview)
    co_return overview.error();

  const auto balancers = co_await console.get("load-balancers");
  if (!balancers)
    co_return balancers.error();

  auto parameters = chosen.parameters(overview->body.root());
  parameters.emplace_back("limit", std::to_string(size.rows));
  const auto actors = co_await console.get("actors", parameters);
  if (!actors)
    co_return actors.error();

  const snapshot taken{overview->body, balancers->body, *actors};
  // An answer that cannot be drawn fails here, as any other bad answer does.
  render_top(taken, chosen.order, size);
  co_return taken;
}

result<done> print_once(console_client& console, const selection& chosen) {
  const screen_size size{rows_without_a_screen, output_size().columns};
  const auto taken = console.begin(take_snapshot(console, chosen, size)).get();
  if (!taken)
    return taken.error();
  return print(map_to_vector(render_top(*taken, chosen.order, size), &frame_line::text));
}

/// Asks in the background, so that keys work while the console is slow to answer.
class live_top {
public:
  live_top(console_client& console, selection chosen, duration interval)
      : console_(console), chosen_(std::move(chosen)), interval_(interval) {}

  void run(full_screen& screen) {
    constexpr duration while_asking = 20ms;
    while (true) {
      refresh();
      screen.draw(render_live_top(latest_, last_failure_, shown_order_, output_size()));
      const auto input = screen.wait(asking_.valid() ? while_asking : due_ - steady_clock::now());
      if (input.is_ending || input.keys.find('q') != std::string::npos)
        return;
      choose_order(input.keys);
    }
  }

private:
  void refresh() {
    if (asking_.valid() && asking_.wait_for(0s) == std::future_status::ready)
      accept(asking_.get());
    if (!asking_.valid() && steady_clock::now() >= due_) {
      due_ = steady_clock::now() + interval_;
      asked_order_ = chosen_.order;
      asking_ = console_.begin(take_snapshot(console_, chosen_, output_size()));
    }
  }

  void accept(const result<snapshot>& taken) {
    if (!taken) {
      last_failure_ = taken.error();
      return;
    }
    last_failure_.reset();
    latest_ = *taken;
    shown_order_ = asked_order_;
  }

  void choose_order(const std::string& keys) {
    for (const char key : keys)
      for (const auto& order : sort_orders)
        if (order.key != 0 && order.key == key) {
          chosen_.order = order;
          due_ = steady_clock::now();
        }
  }

  console_client& console_;
  selection chosen_;
  duration interval_;
  instant due_;
  std::future<result<snapshot>> asking_;
  sort_order asked_order_;
  sort_order shown_order_;
  std::optional<snapshot> latest_;
  std::optional<failure> last_failure_;
};

} // namespace

result<done> run_top(const top_request& request) {
  if (request.interval < shortest_interval)
    return failure{fault::rejected, "--interval must be at least " + brief(shortest_interval)};
  const auto chosen = selection::from(request.filter, "reconciles");
  if (!chosen)
    return chosen.error();
  const auto console = console_client::open(request.console);
  if (!console)
    return console.error();
  if (request.once || !is_output_a_terminal())
    return print_once(**console, *chosen);

  full_screen screen;
  live_top{**console, *chosen, request.interval}.run(screen);
  return done{};
}

} // namespace troupe::terminal
