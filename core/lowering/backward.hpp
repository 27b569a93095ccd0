#pragma once

#include "kscope/bench/plan.hpp"

namespace kscope {

/// Adds the steps that make the gradients of half the sum of the squares of all outputs, for the inputs that
/// require one. Each step gets a node of its own, in the module `backward`. Throws Failure.
void add_backward(Plan& plan);

/// Gives each step from `first` on a node of its own, named after the forward node that it now has.
void add_backward_nodes(Plan& plan, std::size_t first);

}  // namespace kscope
