target_sources(kscope_core PRIVATE
  gpu_work.cpp
  journal.cpp
  ranges.cpp
  record.cpp
  recording.cpp
  spool.cpp
  wrapper.cpp
)
