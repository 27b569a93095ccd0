#pragma once

#include "kscope/analysis/findings.hpp"
#include "kscope/compare/steps.hpp"

namespace kscope {

/// Tells of the cases that, in this run, are at a level that began with a step for the worse. `run` is the
/// whole of the timeline's run at `place`. The evidence is the case with the largest such step.
[[nodiscard]] std::optional<Finding> regression_finding(const Timeline& timeline,
                                                        std::span<const SeriesAnalysis> analyses,
                                                        std::size_t place, const Run& run);

}  // namespace kscope
