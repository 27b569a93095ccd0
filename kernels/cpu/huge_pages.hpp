#pragma once

#include <cstddef>
#include <memory>

namespace kscope::cpu {

inline constexpr std::size_t huge_page = 2 << 20;

/// A block that starts on a huge page, and is made of them as far as they fit and the system offers them.
/// They spare strided kernels most of their TLB misses. Throws Failure.
[[nodiscard]] std::shared_ptr<std::byte> allocate_huge_pages(std::size_t bytes);

}  // namespace kscope::cpu
