#include "kscope/import/open_timeline.hpp"

#include "kscope/analysis/run_list.hpp"
#include "kscope/store/store_history.hpp"

namespace kscope {

Result<Timeline> open_timeline(std::span<const Source> sources, std::string_view metric,
                               const OpenOptions& options) {
  return attempt([&] {
    if (sources.size() == 1 && (metric.empty() || metric == Metric().name) && is_store(sources[0].path)) {
      Timeline times = read_store_timeline(sources[0].path, sources[0].selector, {}, options.stop).value();
      const auto has_time = [](const Timeline::Series& series) {
        return std::ranges::any_of(series.points,
                                   [](const Timeline::Point& point) { return point.value.has_value(); });
      };
      if (std::ranges::any_of(times.series, has_time)) return times;
    }
    std::vector<std::vector<Run>> parts;
    for (const Source& source : sources) parts.push_back(open(source, options).value());
    const auto runs = std::make_shared<const std::vector<Run>>(merge_runs(std::move(parts)));
    return timeline_of(runs, choose_metric(metrics_of(*runs), metric).value());
  });
}

}  // namespace kscope
