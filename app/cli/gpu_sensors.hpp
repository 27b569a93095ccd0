#pragma once

#include "kscope/record/record.hpp"

namespace kscope {

/// Of each GPU that NVML knows; none without it. CUDA is not started.
[[nodiscard]] std::vector<GpuSensor> open_gpu_sensors();

}  // namespace kscope
