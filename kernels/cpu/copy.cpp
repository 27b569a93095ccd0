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

/// Past the cache, which saves reading the lines that are overwritten, if alignment allows.
template <class T>
void stream_out(const T* from, std::int64_t count, T* to) {
  constexpr std::int64_t each = 16 / sizeof(T);
  if (reinterpret_cast<std::uintptr_t>(to) % 64 != 0 || count % (4 * each) != 0)
    return static_cast<void>(std::copy_n(from, count, to));
  for (std::int64_t i = 0; i < count; i += each)
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + i),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
}

/// A tile goes through a padded block, so that both matrices are walked along their rows.
template <class T>
Launch copy_transposing(const View& from, const View& to, const Buffers& buffers) {
  constexpr std::int64_t bytes = sizeof(T);
  static constexpr std::int64_t beyond_cache = (16 << 20) / bytes;
  static constexpr std::int64_t tall = 2048 / bytes;
  static constexpr std::int64_t wide = 256 / bytes;
  static constexpr std::int64_t padded = wide + 64 / bytes;
  return [source = Matrices<float>(from, buffers), target = Matrices<float>(to, buffers), count = from.size(),
          from_stride = from.strides.back(), to_stride = to.strides[to.rank() - 2],
          scratch = Scratch<float>(tall * padded * bytes / 4)](Stream /*none*/) {
    const std::int64_t down = parts_of(source.rows(), tall);
    const std::int64_t across = parts_of(source.columns(), wide);
    share_out(count / source.rows() / source.columns() * down * across, count,
              [&](std::int64_t first, std::int64_t end) {
                T* const block = reinterpret_cast<T*>(scratch.mine());
                for (std::int64_t task = first; task < end; ++task) {
                  Tile tile{task / across / down, task / across % down * tall, task % across * wide};
                  tile.rows = std::min(tall, source.rows() - tile.row);
                  tile.columns = std::min(wide, source.columns() - tile.column);
                  transpose(reinterpret_cast<const T*>(source.start(tile)), from_stride, block, padded,
                            tile.rows, tile.columns);
                  T* const rows = reinterpret_cast<T*>(target.start(tile));
                  for (std::int64_t row = 0; row < tile.rows; ++row) {
                    if (count >= beyond_cache) {
                      stream_out(block + row * padded, tile.columns, rows + row * to_stride);
                    } else {
                      std::copy_n(block + row * padded, tile.columns, rows + row * to_stride);
                    }
                  }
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
