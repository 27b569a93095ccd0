#include "kscope/compare/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "kscope/analysis/statistics.hpp"
#include "kscope/compare/causes.hpp"
#include "kscope/compare/steps.hpp"

namespace kscope {
namespace {

/// One case's results on one side.
struct SideCase {
  Case id;                   // With the tags that tell cases apart.
  const Run* run = nullptr;  // The latest, with its result.
  const CaseResult* result = nullptr;
  Status status = Status::skipped;
  std::vector<double> values;
  std::vector<double> errors;  // Relative, of those values whose samples tell.
  SideCase* partner = nullptr;

  [[nodiscard]] std::optional<double> level() const {
    if (values.empty() || status != Status::ok) return std::nullopt;
    return median(values);
  }
};

std::optional<double> sampling_error_of(const CaseResult& result) {
  if (result.sample_count < 2 || result.time_ns.value_or(0) <= 0) return std::nullopt;
  std::optional<double> spread = result.noise;
  if (result.samples.size() >= 10) {
    std::vector<double> apart;
    for (const Sample& sample : result.samples) apart.push_back(sample.time_ns / *result.time_ns - 1);
    spread = robust::scale_about_zero(std::move(apart)).deviation;
  }
  if (!spread || !std::isfinite(*spread)) return std::nullopt;
  const auto count = static_cast<double>(result.sample_count);
  // A median's error is a quarter more than a mean's, and few samples may understate the spread.
  return 1.25 * *spread / std::sqrt(count) * robust::t_bound(0.05, count - 1) / 1.96;
}

std::vector<std::string> identifying_tags(std::span<const Run> base, std::span<const Run> now) {
  std::map<std::string, std::array<std::set<std::string>, 2>> values;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const Run& run : side == 0 ? base : now) {
      for (const Field& tag : run.tags) values[tag.key][side].insert(tag.value);
    }
  }
  std::vector<std::string> keys;
  for (const auto& [key, sides] : values) {
    if (std::max(sides[0].size(), sides[1].size()) > 1 &&
        std::ranges::find_first_of(sides[0], sides[1]) != sides[0].end())
      keys.push_back(key);
  }
  return keys;
}

std::vector<SideCase> cases_of_side(std::span<const Run> runs, const Metric& metric,
                                    const std::vector<std::string>& tags) {
  std::vector<SideCase> cases;
  std::unordered_map<std::string, std::size_t> known;
  for (const Run& run : runs) {
    for (const CaseResult& result : run.results) {
      const auto value = metric.of(result);
      if (result.status == Status::skipped || (result.status == Status::ok && !value)) continue;
      Case id = result.id;
      for (const std::string& key : tags) {
        if (auto tag = find_field(run.tags, key)) id.parameters.push_back({key, std::move(*tag)});
      }
      const auto [place, added] = known.try_emplace(id.identity(), cases.size());
      if (added) cases.push_back({std::move(id)});
      SideCase& one = cases[place->second];
      one.run = &run;
      one.result = &result;
      if (one.status != Status::incorrect) one.status = result.status;
      if (value) one.values.push_back(*value);
      const bool follows_time = metric.unit == "ns" || metric.better == Better::higher;
      if (const auto error = value && follows_time ? sampling_error_of(result) : std::nullopt)
        one.errors.push_back(*error);
    }
  }
  return cases;
}

/// Pairs those that are still single and agree, without doubt, on all but the `ignored` parameters.
void pair_up(std::vector<SideCase>& base, std::vector<SideCase>& now, const std::set<std::string>& ignored) {
  std::unordered_map<std::string, std::array<std::vector<SideCase*>, 2>> groups;
  for (std::size_t side = 0; side < 2; ++side) {
    for (SideCase& one : side == 0 ? base : now) {
      if (one.partner != nullptr) continue;
      Case id = one.id;
      std::erase_if(id.parameters, [&](const Field& field) { return ignored.contains(field.key); });
      groups[id.identity()][side].push_back(&one);
    }
  }
  for (auto& [identity, sides] : groups) {
    if (sides[0].size() != 1 || sides[1].size() != 1) continue;
    sides[0][0]->partner = sides[1][0];
    sides[1][0]->partner = sides[0][0];
  }
}

/// How much each case varied, without the new side's runs.
class PastNoise {
 public:
  PastNoise(std::span<const Timeline> histories, std::span<const Run> now) {
    for (const Run& run : now) new_runs_.insert(run.id);
    for (const Timeline& timeline : histories) {
      for (const Timeline::Series& series : timeline.series)
        series_.emplace(series.id.identity(), std::pair(&timeline, &series));
    }
  }

  [[nodiscard]] std::optional<robust::Scale> of(const SideCase& base) const {
    std::optional<robust::Scale> best;
    for (auto [found, end] = series_.equal_range(base.result->id.identity()); found != end; ++found) {
      const auto [timeline, series] = found->second;
      if (!std::ranges::all_of(series->tags, [&](const Field& tag) {
            return find_field(base.run->tags, tag.key) == tag.value;
          }))
        continue;
      std::vector<Timeline::Point> points;
      for (const Timeline::Point& point : series->points) {
        if (!new_runs_.contains(timeline->runs[point.run].id)) points.push_back(point);
      }
      if (const auto noise = noise_between_runs(points); noise && (!best || noise->freedom > best->freedom))
        best = noise;
    }
    return best;
  }

 private:
  std::set<std::string> new_runs_;
  std::unordered_multimap<std::string, std::pair<const Timeline*, const Timeline::Series*>> series_;
};

ChangeEvidence evidence_of(const SideCase& base, const SideCase& now, const PastNoise& past) {
  ChangeEvidence evidence{.change = std::log(*now.level() / *base.level()), .runs_weight = 0};
  double squares = 0;
  double freedom = 0;
  for (const SideCase* side : {&base, &now}) {
    const auto runs = static_cast<double>(side->values.size());
    evidence.runs_weight += (runs > 2 ? 1.4 : 1) / runs;  // The level is their median.
    const double mean = std::accumulate(side->values.begin(), side->values.end(), 0.0) / runs;
    for (const double value : side->values) squares += std::pow(value / mean - 1, 2);
    freedom += runs - 1;
  }
  if (!base.errors.empty() || !now.errors.empty()) {
    const auto error = [](const SideCase& side) {
      return median(side.errors) / std::sqrt(static_cast<double>(side.values.size()));
    };
    evidence.sampling_error =
        std::hypot(error(base.errors.empty() ? now : base), error(now.errors.empty() ? base : now));
  }
  evidence.between_runs = past.of(base);
  if (freedom >= 3 && std::isfinite(squares) &&
      (!evidence.between_runs || evidence.between_runs->freedom < freedom)) {
    evidence.between_runs = {std::sqrt(squares / freedom), freedom};
    evidence.between_runs_from = NoiseSource::repeated_runs;
  }
  return evidence;
}

std::string why_no_verdict(const ComparedCase& one) {
  if (one.new_status.value_or(Status::ok) != Status::ok)
    return "the new result is " + to_string(*one.new_status);
  if (one.base_status.value_or(Status::ok) != Status::ok)
    return "the base result is " + to_string(*one.base_status);
  const bool has_ratio = one.base > 0 && one.now > 0 && std::isnormal(*one.now / *one.base);
  return one.base && one.now && !has_ratio ? "a figure is not above 0" : "";
}

void note_common_change(std::span<const ChangeEvidence> evidence, Comparison& comparison) {
  constexpr std::size_t fewest = 6;  // For their median to have a 95 % interval.
  if (evidence.size() < fewest) return;
  std::vector<double> changes;
  for (const ChangeEvidence& one : evidence) changes.push_back(std::expm1(one.change));
  const Summary all = summarise(changes);
  if (all.low * all.high <= 0 || std::abs(all.median) < least_change) return;
  const Verdict way = verdict_for(all.median, comparison.metric.better);
  comparison.notes.push_back(
      fmt::format("The cases as a whole {}: their median change is {:+.1f} % ({:+.1f} to {:+.1f} %).",
                  way == Verdict::unsure ? "moved" : "are " + to_string(way), 100 * all.median, 100 * all.low,
                  100 * all.high));
}

void note_what_is_unknown(Comparison& comparison) {
  std::map<NoiseSource, std::size_t> counts;
  for (ComparedCase& one : comparison.cases) {
    if (!one.judgement.change) continue;
    ++counts[one.judgement.noise_from];
    if (one.judgement.noise_from == NoiseSource::none) one.note = "no measure of spread";
  }
  if (counts.contains(NoiseSource::none))
    comparison.notes.push_back(
        fmt::format("There is no measure of spread for {} of the cases: one sample, no history and few other "
                    "cases. Only a change of a third or more gets a verdict; repeat the runs to learn more, "
                    "or pick both from their folder or store, as in nightly@-2 nightly@latest.",
                    counts[NoiseSource::none]));
  if (counts.contains(NoiseSource::floor))
    comparison.notes.push_back(
        fmt::format("Nothing tells how much runs differ for {} of the cases, so {:.0f} % is assumed. Five "
                    "earlier runs in the same source, or 'kernelscope ab', would tell.",
                    counts[NoiseSource::floor], 100 * assumed_noise));
  if (comparison.metric.better == Better::unknown)
    comparison.notes.push_back(fmt::format(
        "Whether a higher '{}' is better is not known, so nothing is called faster or slower; give --better.",
        comparison.metric.name));
}

}  // namespace

Comparison compare_results(std::span<const Run> base, std::span<const Run> now, const Metric& metric,
                           std::span<const Timeline> histories) {
  const std::vector<std::string> tags = identifying_tags(base, now);
  std::vector<SideCase> before = cases_of_side(base, metric, tags);
  std::vector<SideCase> after = cases_of_side(now, metric, tags);
  pair_up(before, after, {});
  pair_up(before, after, {"mode"});
  pair_up(before, after, {"mode", "device", "gpu", "GPU", "gpu_name", "Device Name"});

  Comparison comparison{metric};
  const PastNoise past(histories, now);
  std::map<std::pair<const Run*, const Run*>, std::vector<std::string>> differences;
  std::vector<ChangeEvidence> evidence;
  std::vector<std::size_t> judged;
  std::size_t contended = 0;
  for (const SideCase& one : before) {
    ComparedCase& row = comparison.cases.emplace_back(
        ComparedCase{.id = one.id, .base = one.level(), .base_status = one.status});
    if (const SideCase* other = one.partner) {
      const auto [known, added] = differences.try_emplace({one.run, other->run});
      if (added) known->second = run_differences(*one.run, *other->run);
      row.id = other->id;
      row.now = other->level();
      row.new_status = other->status;
      row.cause =
          cause_text(result_differences(*one.run, *one.result, *other->run, *other->result), known->second);
    } else {
      row.judgement.verdict = Verdict::removed;
    }
    row.note = why_no_verdict(row);
    if (one.partner == nullptr || !row.note.empty()) continue;
    evidence.push_back(evidence_of(one, *one.partner, past));
    const auto busy = [](const SideCase& side) {
      return find_measure<std::string>(side.result->measures, measure::contended).has_value();
    };
    if (busy(one) || busy(*one.partner)) ++contended;
    judged.push_back(comparison.cases.size() - 1);
  }
  for (const SideCase& one : after) {
    if (one.partner != nullptr) continue;
    ComparedCase& row = comparison.cases.emplace_back(ComparedCase{
        .id = one.id, .now = one.level(), .new_status = one.status, .judgement = {Verdict::added}});
    row.note = why_no_verdict(row);
  }
  for (std::size_t i = 0; const Judgement& judgement : judge(evidence, metric.better))
    comparison.cases[judged[i++]].judgement = judgement;

  if (differences.size() == 1) comparison.differences = differences.begin()->second;
  if (contended > 0) {
    comparison.notes.push_back(
        fmt::format("Other work shared the device with {} of the cases, so their verdicts may be of that "
                    "work. Measure them again.",
                    contended));
  }
  note_common_change(evidence, comparison);
  note_what_is_unknown(comparison);
  return comparison;
}

bool is_regression(const ComparedCase& compared, double threshold) {
  if (compared.new_status == Status::incorrect) return true;
  if (compared.new_status == Status::failed) return compared.base_status != Status::failed;
  return compared.judgement.verdict == Verdict::slower && std::abs(*compared.judgement.change) >= threshold;
}

}  // namespace kscope
