#pragma once

#include <string>

namespace kscope::test {

/// The text of a graph of maps, views, in-place updates, reductions and products, with sizes of 1, 7, 33 and
/// 1025. Its functions are smooth, so rounding cannot make a result jump.
[[nodiscard]] std::string random_graph(unsigned seed);

}  // namespace kscope::test
