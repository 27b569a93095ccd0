#pragma once

#include "kscope/bench/call.hpp"
#include "kscope/bench/plan_builder.hpp"

namespace kscope {

/// The type that a `dtype` argument asks for: `torch.float16`, or TorchScript's number for it. None for any
/// other operand.
[[nodiscard]] std::optional<ElementType> named_type(const Operand& dtype, const PlanBuilder& plan);

}  // namespace kscope
