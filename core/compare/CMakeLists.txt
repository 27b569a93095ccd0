target_sources(kscope_core PRIVATE
  box_changes.cpp
  causes.cpp
  change_points.cpp
  comparison.cpp
  comparison_tables.cpp
  metric.cpp
  paired_test.cpp
  regression_finding.cpp
  robust.cpp
  steps.cpp
  timeline.cpp
  timer_difference.cpp
  verdict.cpp
)
