#include "huge_pages.hpp"

#include <sys/mman.h>

#include <cstdlib>

#include "kscope/base/fail.hpp"
#include "kscope/base/units.hpp"

namespace kscope::cpu {

std::shared_ptr<std::byte> allocate_huge_pages(std::size_t bytes) {
  void* start = nullptr;
  if (::posix_memalign(&start, huge_page, bytes) != 0)
    fail("out of memory: cannot allocate {} on the host", format_bytes(static_cast<double>(bytes)));
  ::madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(start), [](std::byte* block) { std::free(block); }};
}

}  // namespace kscope::cpu
