#include "copy.hpp"

#include <emmintrin.h>

#include <cstring>

#include "tiles.hpp"

namespace kscope::cpu {
namespace {

Launch copy_rows(const View& from, const View& to, const Buffers& buffers) {
  const auto width = static_cast<std::int64_t>(size_of(buffers[to.buffer].dtype()));
  return [width, source = Matrices<float>(from, buffers), target = Matrices<float>(to, buffers),
          count = from.size(), from_step = from.strides[from.rank() - 2] * width,
          to_step = to.strides[to.rank() - 2] * width](Stream /*none*/) {
    share_out(count, count, [&](std::int64_t first, std::int64_t end) {
      const std::int64_t columns = source.columns();
      while (first < end) {
        const Tile at{first / columns / source.rows(), first / columns % source.rows(), first % columns};
        const std::int64_t size = std::min(end - first, columns - at.column);
        const std::int64_t rows =
            size < columns ? 1 : std::min(source.rows() - at.row, (end - first) / columns);
        const std::byte* const read = source.start(at);
        std::byte* const written = target.start(at);
        for (std::int64_t row = 0; row < rows; ++row)
          std::memcpy(written + row * to_step, read + row * from_step,
                      static_cast<std::size_t>(size * width));
        first += rows * size;
      }
    });
  };
}

/// Beyond the cache, a task reads along a few of the source's rows, and writes one whole cache line of each
/// of many of the target's. Where lines do not fall so, tiles are about square.
template <class T>
Launch copy_transposing(const View& from, const View& to, const Buffers& buffers) {
  constexpr std::int64_t line = cache_line / sizeof(T);
  constexpr std::int64_t beyond_cache = (16 << 20) / sizeof(T);
  const bool streams = from.size() >= beyond_cache &&
                       reinterpret_cast<std::uintptr_t>(address_of(to, buffers)) % cache_line == 0 &&
                       std::all_of(to.strides.begin(), to.strides.end() - 1,
                                   [](std::int64_t stride) { return stride % line == 0; });
  const std::int64_t tall = streams ? 1024 : 64;
  const std::int64_t wide = streams ? line : 4 * line;
  return
      [=, source = Matrices<float>(from, buffers), target = Matrices<float>(to, buffers), count = from.size(),
       from_stride = from.strides.back(), to_stride = to.strides[to.rank() - 2]](Stream /*none*/) {
        const std::int64_t down = parts_of(source.rows(), tall);
        const std::int64_t across = parts_of(source.columns(), wide);
        share_out(count / source.rows() / source.columns() * down * across, count,
                  [&](std::int64_t first, std::int64_t end) {
                    for (std::int64_t task = first; task < end; ++task) {
                      Tile tile{task / across / down, task / across % down * tall, task % across * wide};
                      tile.rows = std::min(tall, source.rows() - tile.row);
                      tile.columns = std::min(wide, source.columns() - tile.column);
                      const T* const read = reinterpret_cast<const T*>(source.start(tile));
                      T* const written = reinterpret_cast<T*>(target.start(tile));
                      if (streams && tile.columns == wide) {
                        vector_kernels().Transposition<T>::transpose_into_lines(read, from_stride, written,
                                                                                to_stride, tile.rows);
                        continue;
                      }
                      if (tile.column + 2 * wide <= source.columns()) {
                        const Tile next{tile.matrix, tile.row, tile.column + wide, tile.rows, wide};
                        source.prefetch(next);
                        target.prefetch(next);
                      }
                      transpose(read, from_stride, written, to_stride, tile.rows, tile.columns);
                    }
                    _mm_sfence();
                  });
      };
}

}  // namespace

Launch prepare_copy(const ProgramStep& program, const Buffers& buffers) {
  const auto* from = std::get_if<View>(&program.terms[program.stores.front().term]);
  const View& to = program.stores.front().view;
  const DType dtype = buffers[to.buffer].dtype();
  if (from == nullptr || program.stores.size() > 1 || buffers[from->buffer].dtype() != dtype ||
      to.strides.back() != 1)
    return {};
  if (from->strides.back() == 1) return copy_rows(*from, to, buffers);
  if (!program.transposes()) return {};
  if (dtype == DType::f64) return copy_transposing<double>(*from, to, buffers);
  return dtype == DType::f32 ? copy_transposing<float>(*from, to, buffers)
                             : copy_transposing<std::uint16_t>(*from, to, buffers);
}

}  // namespace kscope::cpu
