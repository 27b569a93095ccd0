#include "kscope/compare/timer_difference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "kscope/analysis/ranks.hpp"
#include "kscope/analysis/scope_tree.hpp"
#include "kscope/compare/causes.hpp"

namespace kscope {
namespace {

std::optional<double> counted_vital(const Run& run, const char* vital, const char* attribute) {
  const VitalRecord* record = find_vital(run.vitals, vital, attribute);
  const double* value = record != nullptr ? std::get_if<double>(&record->value) : nullptr;
  return value != nullptr && *value >= 1 ? std::optional(*value) : std::nullopt;
}

/// The outermost scope that was called and holds most of its root, as an unnumbered "step" does.
const Scope* main_loop(const Run& run) {
  const auto total = [](const Scope& scope) {
    return time_on(scope, scope.host ? Clock::host : Clock::device).value_or(ScopeTime()).total;
  };
  const Scope* largest = nullptr;
  std::chrono::nanoseconds all{};
  for (const Scope& scope : run.scopes) {
    if (scope.count == 0 || scope.kind != ScopeKind::scope ||
        (scope.parent && run.scopes[*scope.parent].count > 0))
      continue;
    all += total(scope);
    if (largest == nullptr || total(scope) > total(*largest)) largest = &scope;
  }
  return largest != nullptr && 2 * total(*largest) > all ? largest : nullptr;
}

/// What a run's figures are divided by, so that both stand for the same work.
struct Divisor {
  double ranks = 1;
  double steps = 1;
  bool per_case_call = false;
};

using OuterCounts = std::map<std::pair<std::string_view, std::string_view>, double>;

/// The names of its root and itself, if no scope above it was called.
std::optional<OuterCounts::key_type> outer_key(const Run& run, const Scope& scope) {
  if (scope.count == 0 || (scope.parent && run.scopes[*scope.parent].count > 0)) return std::nullopt;
  return {{scope.parent ? std::string_view(run.scopes[*scope.parent].name) : "", scope.name}};
}

/// Outermost scopes that ran as often in both, whatever the steps, such as setting up.
OuterCounts one_off_work(const Run& base, const Run& now, const std::array<Divisor, 2>& divisors) {
  std::array<OuterCounts, 2> counts;
  for (std::size_t side = 0; side < 2; ++side) {
    const Run& run = side == 0 ? base : now;
    for (const Scope& scope : run.scopes) {
      if (const auto key = outer_key(run, scope))
        counts[side][*key] += static_cast<double>(scope.count) / divisors[side].ranks;
    }
  }
  std::erase_if(counts[0], [&](const auto& one) { return counts[1][one.first] != one.second; });
  return counts[0];
}

std::array<Divisor, 2> common_divisors(const Run& base, const Run& now, std::vector<std::string>& notes) {
  std::array ranks{counted_vital(base, job_vital, "ranks").value_or(1),
                   counted_vital(now, job_vital, "ranks").value_or(1)};
  std::array steps{counted_vital(base, "Trace", "steps"), counted_vital(now, "Trace", "steps")};
  std::string step = "step";
  if (!steps[0] || !steps[1]) {
    const std::array loops{main_loop(base), main_loop(now)};
    const bool shared = loops[0] != nullptr && loops[1] != nullptr && loops[0]->name == loops[1]->name &&
                        !loops[0]->name.starts_with("aten::");
    for (std::size_t side = 0; side < 2; ++side)
      steps[side] = shared ? static_cast<double>(loops[side]->count) / ranks[side] : 1;
    if (shared) step = fmt::format("call of '{}'", loops[0]->name);
  }
  if (ranks != std::array{1.0, 1.0})
    notes.emplace_back("Times are means over the ranks. A rank that lacks a scope counts as 0.");
  if (steps[0] == steps[1]) return {{{ranks[0]}, {ranks[1]}}};
  notes.push_back(
      fmt::format("Times and counts are per {}: the base has {}, and the new run {}. Work outside them that "
                  "ran equally often counts whole.",
                  step, *steps[0], *steps[1]));
  return {{{ranks[0], *steps[0]}, {ranks[1], *steps[1]}}};
}

bool has_own_cases(const Run& run) {
  return !run.results.empty() && find_vital(run.vitals, "Source", "format") == nullptr;
}

class DifferenceBuilder {
 public:
  explicit DifferenceBuilder(Clock clock) : clock_(clock) {}

  void add(const Run& run, bool is_new, Divisor divisor, const OuterCounts& one_off) {
    IdVector<ScopeId, double> steps;
    const ScopeTree tree(run.scopes);
    IdVector<ScopeId, std::size_t> places;
    std::map<Key, std::size_t> namesakes;
    for (const ScopeId id : run.scopes.ids()) {
      const Scope& scope = run.scopes[id];
      Key key{scope.parent ? std::optional(places[*scope.parent]) : std::nullopt, scope.name, scope.kind, 0};
      std::get<3>(key) = namesakes[key]++;
      const auto [known, added] = known_.try_emplace(key, scopes_.size());
      if (added) scopes_.push_back({scope.name, std::get<0>(key), scope.kind});
      ScopeDifference& one = scopes_[places[places.add(known->second)]];
      const auto outer = outer_key(run, scope);
      steps.add(outer ? (one_off.contains(*outer) ? 1 : divisor.steps)
                      : (scope.parent ? steps[*scope.parent] : divisor.steps));
      const double per = divisor.per_case_call
                             ? static_cast<double>(std::max<std::int64_t>(run.scopes[tree.root(id)].count, 1))
                             : divisor.ranks * steps[id];
      (is_new ? one.new_scope : one.base_scope) = id;
      if (scope.count > 0) (is_new ? one.new_count : one.base_count) = static_cast<double>(scope.count) / per;
      if (const auto& time = time_on(scope, clock_); time && scope.count > 0)
        (is_new ? one.new_ns : one.base_ns) = static_cast<double>(time->total.count()) / per;
    }
  }

  std::vector<ScopeDifference> finish() && {
    // A scope that was not timed on this clock stands for its children.
    std::vector<std::array<std::optional<double>, 2>> below(scopes_.size());
    std::vector<std::vector<std::size_t>> children(scopes_.size());
    std::vector<std::size_t> pending;
    for (std::size_t i = scopes_.size(); i-- > 0;) {
      ScopeDifference& one = scopes_[i];
      if (!one.base_ns) one.base_ns = below[i][0];
      if (!one.new_ns) one.new_ns = below[i][1];
      if (!one.base_ns && !one.new_ns) continue;
      one.self_delta_ns = one.delta_ns() - (below[i][1].value_or(0) - below[i][0].value_or(0));
      if (std::abs(one.self_delta_ns) < 1e-3) one.self_delta_ns = 0;  // Left by dividing.
      (one.parent ? children[*one.parent] : pending).push_back(i);
      if (one.parent && one.base_ns) below[*one.parent][0] = below[*one.parent][0].value_or(0) + *one.base_ns;
      if (one.parent && one.new_ns) below[*one.parent][1] = below[*one.parent][1].value_or(0) + *one.new_ns;
    }

    const auto size = [&](std::size_t i) { return std::abs(scopes_[i].delta_ns()); };
    std::ranges::stable_sort(pending, {}, size);
    std::vector<ScopeDifference> ordered;
    std::vector<std::size_t> places(scopes_.size());
    while (!pending.empty()) {
      const std::size_t i = pending.back();
      pending.pop_back();
      std::ranges::stable_sort(children[i], {}, size);
      pending.insert(pending.end(), children[i].begin(), children[i].end());
      places[i] = ordered.size();
      if (auto& parent = ordered.emplace_back(std::move(scopes_[i])).parent) parent = places[*parent];
    }
    return ordered;
  }

 private:
  using Key = std::tuple<std::optional<std::size_t>, std::string_view, ScopeKind, std::size_t>;

  Clock clock_;
  std::vector<ScopeDifference> scopes_;
  std::map<Key, std::size_t> known_;
};

std::optional<double> error_of_total(const Scope& scope, Clock clock) {
  const auto& time = time_on(scope, clock);
  if (!time || !time->deviation_ns || time->total.count() <= 0) return std::nullopt;
  return *time->deviation_ns * std::sqrt(static_cast<double>(scope.count)) /
         static_cast<double>(time->total.count());
}

void judge_scopes(const Run& base, const Run& now, TimerDifference& difference) {
  std::vector<ChangeEvidence> evidence;
  std::vector<Judgement*> judged;
  for (ScopeDifference& one : difference.scopes) {
    if (!one.base_ns || !one.new_ns) one.judgement.verdict = one.new_ns ? Verdict::added : Verdict::removed;
    if (!(one.base_ns > 0 && one.new_ns > 0)) continue;
    ChangeEvidence& known = evidence.emplace_back(ChangeEvidence{std::log(*one.new_ns / *one.base_ns)});
    const auto before = error_of_total(base.scopes[*one.base_scope], difference.clock);
    const auto after = error_of_total(now.scopes[*one.new_scope], difference.clock);
    if (before && after) known.sampling_error = std::hypot(*before, *after);
    judged.push_back(&one.judgement);
  }
  for (std::size_t i = 0; const Judgement& judgement : judge(evidence, Better::lower))
    *judged[i++] = judgement;
}

}  // namespace

TimerDifference compare_timers(const Run& base, const Run& now, Clock clock) {
  const auto on_device = [](const Run& run) {
    return std::ranges::any_of(run.scopes, [](const Scope& scope) { return scope.device.has_value(); });
  };
  if (clock == Clock::unknown) clock = on_device(base) && on_device(now) ? Clock::device : Clock::host;
  TimerDifference difference{.clock = clock, .differences = run_differences(base, now)};
  std::array<Divisor, 2> divisors{{{.per_case_call = true}, {.per_case_call = true}}};
  if (has_own_cases(base) && has_own_cases(now)) {
    difference.notes.emplace_back("Times are means for one call of each case.");
  } else {
    divisors = common_divisors(base, now, difference.notes);
  }
  const OuterCounts one_off = one_off_work(base, now, divisors);
  DifferenceBuilder builder(clock);
  builder.add(base, false, divisors[0], one_off);
  builder.add(now, true, divisors[1], one_off);
  difference.scopes = std::move(builder).finish();
  judge_scopes(base, now, difference);
  return difference;
}

Run run_as_compared(const Run& now, const TimerDifference& difference) {
  Run run;
  run.vitals = now.vitals;
  run.results = now.results;
  run.scopes = now.scopes;
  const auto time = difference.clock == Clock::device ? &Scope::device : &Scope::host;
  for (const ScopeId id : run.scopes.ids()) (run.scopes[id].*time).reset();
  for (const ScopeDifference& one : difference.scopes) {
    if (one.new_scope && one.new_ns)
      run.scopes[*one.new_scope].*time = ScopeTime{std::chrono::nanoseconds(std::llround(*one.new_ns))};
  }
  return run;
}

}  // namespace kscope
