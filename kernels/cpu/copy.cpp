#include "copy.hpp"

#include <cstring>

#include "tiles.hpp"

namespace kscope::cpu {
namespace {

Launch copy_rows(const View& from, const View& to, const Buffers& buffers) {
  return [from, to, count = from.size(), source = buffers[from.buffer].bytes().data(),
          target = buffers[to.buffer].bytes().data(),
          width = static_cast<std::int64_t>(size_of(buffers[to.buffer].dtype()))](Stream /*none*/) {
    share_out(count, count, [&](std::int64_t first, std::int64_t end) {
      const std::int64_t columns = from.shape.back();
      for (std::int64_t size = 0; first < end; first += size) {
        size = std::min(end - first, columns - first % columns);
        std::memcpy(target + to.locate(first) * width, source + from.locate(first) * width,
                    static_cast<std::size_t>(size * width));
      }
    });
  };
}

/// A tile goes through a padded block, so that both matrices are walked along their rows.
template <class T>
Launch copy_transposing(const View& from, const View& to, const Buffers& buffers) {
  constexpr std::int64_t bytes = sizeof(T);
  static constexpr std::int64_t tall = 1024 / bytes;
  static constexpr std::int64_t wide = 1024 / bytes;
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
                  for (std::int64_t row = 0; row < tile.rows; ++row)
                    std::copy_n(block + row * padded, tile.columns, rows + row * to_stride);
                }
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
