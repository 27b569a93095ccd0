#pragma once

#include "kscope/bench/plan.hpp"
#include "kscope/bench/stream.hpp"

namespace kscope::cpu {

/// For an arranged program that only moves rows or transposes matrices; else empty.
[[nodiscard]] Launch prepare_copy(const ProgramStep& program, const Buffers& buffers);

}  // namespace kscope::cpu
