// What entering and leaving a scope costs, beside two reads of the cycle counter and beside a tree whose
// children are a list searched by name.
#include <kscope/kscope.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <latch>
#include <thread>
#include <utility>

namespace {

using kscope::detail::read_cycle_counter;
using kscope::detail::Ticks;

constexpr std::size_t calls_a_pass = 100;

/// As a literal is: known when compiling.
template <std::size_t i>
constexpr std::array<char, 14> sibling_text{'d', 'e', 'c', 'o', 'd', 'e',          'r',
                                            '.', 'l', 'a', 'y', '_', '0' + i / 10, '0' + i % 10};
template <std::size_t i>
constexpr std::string_view sibling_name(sibling_text<i>.data(), sibling_text<i>.size());

struct ListNode {
  std::string name;
  Ticks total = 0;
  std::list<ListNode> children;
};
thread_local ListNode list_root;
thread_local ListNode* list_open = &list_root;

/// It has the same clock, and keeps only a total.
void list_scope(std::string_view name) {
  auto child = std::ranges::find(list_open->children, name, &ListNode::name);
  if (child == list_open->children.end()) child = list_open->children.insert(child, {std::string(name)});
  ListNode* const parent = std::exchange(list_open, &*child);
  const Ticks start = read_cycle_counter();
  list_open->total += read_cycle_counter() - start;
  list_open = parent;
}

template <std::size_t i>
[[gnu::noinline]] void literal_scope() {
  KSCOPE_SCOPE(sibling_name<i>);
}

template <std::size_t siblings, std::size_t... i>
void literal_pass(std::index_sequence<i...> /*calls*/) {
  (literal_scope<i % siblings>(), ...);
}

/// Nanoseconds of this thread's CPU time a call, so that other load counts little.
template <class Pass>
double cost_of_call(const Pass& pass) {
  constexpr int passes = 500;
  const auto now_ns = [] {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
  };
  const double start = now_ns();
  for (int i = 0; i < passes; ++i) pass();
  return (now_ns() - start) / passes / calls_a_pass;
}

using Costs = std::array<double, 4>;

/// Medians of rounds that take turns.
template <std::size_t siblings>
Costs measure_costs() {
  std::vector<std::string> names;
  names.reserve(calls_a_pass);
  for (std::size_t i = 0; i < calls_a_pass; ++i)
    names.push_back("decoder.lay_" + std::to_string(100 + i % siblings).substr(1));
  KSCOPE_SCOPE("among " + std::to_string(siblings));
  std::array<std::vector<double>, 4> rounds;
  for (int round = 0; round < 41; ++round) {
    rounds[0].push_back(cost_of_call([] {
      for (std::size_t i = 0; i < calls_a_pass; ++i) {
        const Ticks start = read_cycle_counter();
        asm volatile("" : : "r"(read_cycle_counter() - start));
      }
    }));
    rounds[1].push_back(
        cost_of_call([] { literal_pass<siblings>(std::make_index_sequence<calls_a_pass>()); }));
    rounds[2].push_back(cost_of_call([&] {
      for (const std::string& name : names) KSCOPE_SCOPE(name);
    }));
    rounds[3].push_back(cost_of_call([&] {
      for (const std::string& name : names) list_scope(name);
    }));
  }
  Costs medians{};
  std::ranges::transform(rounds, medians.begin(), [](std::vector<double>& costs) {
    std::ranges::sort(costs);
    return costs[costs.size() / 2];
  });
  return medians;
}

/// Of the thread whose scopes cost most.
void print_costs(int siblings, Costs (*measure)(), int threads) {
  std::vector<Costs> costs(static_cast<std::size_t>(threads));
  std::latch together(threads);
  {
    std::vector<std::jthread> workers;
    workers.reserve(costs.size());
    for (Costs& own : costs) {
      workers.emplace_back([&] {
        together.arrive_and_wait();
        own = measure();
      });
    }
  }
  const Costs worst = std::ranges::max(costs, {}, [](const Costs& one) { return one[1] / one[0]; });
  std::printf("%8d %7d %9.1f ns", siblings, threads, worst[0]);
  for (std::size_t i = 1; i < worst.size(); ++i)
    std::printf(" %7.1f ns %5.2fx", worst[i], worst[i] / worst[0]);
  std::printf("\n");
}

}  // namespace

int main() {
  std::printf("Siblings Threads    Two reads      KSCOPE_SCOPE     Run-time name       List search\n");
  for (const int threads : {1, 2}) {
    print_costs(1, measure_costs<1>, threads);
    print_costs(100, measure_costs<100>, threads);
  }
  std::printf("The target is 1.5x.\n");
}
