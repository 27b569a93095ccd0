#pragma once

#include <functional>
#include <memory>
#include <unordered_map>

#include "kscope/compare/metric.hpp"

namespace kscope {

/// One metric of every case, over many runs that need not be in memory.
struct Timeline {
  struct Point {
    std::uint32_t run = 0;  ///< Index into `runs`.
    Status status = Status::ok;
    std::optional<double> value;  ///< Only if the status is ok.
  };

  struct Series {
    Case id;
    Fields tags;  ///< Those whose runs take turns, such as two GPUs, and so make a series each.
    std::vector<Point> points;

    /// The case with those tags as further parameters.
    [[nodiscard]] Case tagged_case() const;
  };

  Metric metric;
  std::vector<Run> runs;  ///< Oldest first; with id, time, title, note and tags alone.
  std::vector<Series> series;

  /// All of one run. It may read a file and throw Failure, and may be called from any thread.
  std::function<std::shared_ptr<const Run>(std::size_t run)> whole_run;
};

/// Of runs in memory, which it keeps.
[[nodiscard]] Timeline timeline_of(std::shared_ptr<const std::vector<Run>> runs, const Metric& metric);

/// Splits each series by the tags whose values take turns. A tag that only moves on, as a commit does, splits
/// none.
void split_by_alternating_tags(Timeline& timeline);

}  // namespace kscope
