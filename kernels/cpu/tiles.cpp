#include "tiles.hpp"

#include <emmintrin.h>

#include <cstring>

namespace kscope::cpu {
namespace {

/// A square of 16 bytes a side. Interleaving the first half of the rows with the second turns it, if that is
/// done once for each bit of an index.
template <class T>
void transpose_square(const T* from, std::int64_t from_stride, T* to, std::int64_t to_stride) {
  constexpr std::int64_t side = 16 / sizeof(T);
  __m128i rows[side];
#pragma GCC unroll 8
  for (std::int64_t i = 0; i < side; ++i)
    rows[i] = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i * from_stride));
#pragma GCC unroll 8
  for (std::int64_t round = 1; round < side; round *= 2) {
    __m128i mixed[side];
#pragma GCC unroll 8
    for (std::int64_t i = 0; i < side / 2; ++i) {
      const __m128i a = rows[i];
      const __m128i b = rows[i + side / 2];
      mixed[2 * i] = side == 8   ? _mm_unpacklo_epi16(a, b)
                     : side == 4 ? _mm_unpacklo_epi32(a, b)
                                 : _mm_unpacklo_epi64(a, b);
      mixed[2 * i + 1] = side == 8   ? _mm_unpackhi_epi16(a, b)
                         : side == 4 ? _mm_unpackhi_epi32(a, b)
                                     : _mm_unpackhi_epi64(a, b);
    }
#pragma GCC unroll 8
    for (std::int64_t i = 0; i < side; ++i) rows[i] = mixed[i];
  }
#pragma GCC unroll 8
  for (std::int64_t i = 0; i < side; ++i)
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i * to_stride), rows[i]);
}

constexpr std::int64_t converted_at_once = 512;

template <class T, class Real>
void read_line(const T* from, std::int64_t stride, Real* to, std::int64_t count) {
  if constexpr (std::is_floating_point_v<T>) {
    if (stride == 0) return static_cast<void>(std::fill_n(to, count, static_cast<Real>(*from)));
    if (stride == 1) return static_cast<void>(std::copy_n(from, count, to));
    for (std::int64_t i = 0; i < count; ++i) to[i] = static_cast<Real>(from[i * stride]);
  } else {
    if constexpr (std::is_same_v<Real, float>) {
      if (stride == 1) return static_cast<void>(as_reals(from, count, to));
    }
    std::array<T, converted_at_once> gathered;
    std::array<float, converted_at_once> widened;
    for (std::int64_t first = 0; first < count; first += converted_at_once) {
      const std::int64_t size = std::min(converted_at_once, count - first);
      for (std::int64_t i = 0; i < size; ++i) gathered.data()[i] = from[(first + i) * stride];
      std::copy_n(as_reals(gathered.data(), size, widened.data()), size, to + first);
    }
  }
}

template <class T, class Real>
void write_line(const Real* from, T* to, std::int64_t stride, std::int64_t count) {
  if constexpr (!std::is_floating_point_v<T> && std::is_same_v<Real, float>) {
    if (stride == 1)
      return vector_kernels().Conversions<T>::narrow(from, to, static_cast<std::size_t>(count));
  }
  if constexpr (std::is_same_v<T, Real>) {
    if (stride == 1) return static_cast<void>(std::copy_n(from, count, to));
  }
  for (std::int64_t i = 0; i < count; ++i) to[i * stride] = static_cast<T>(from[i]);
}

}  // namespace

template <class T>
void transpose(const T* from, std::int64_t from_stride, T* to, std::int64_t to_stride, std::int64_t rows,
               std::int64_t columns) {
  constexpr std::int64_t side = 16 / sizeof(T);
  const std::int64_t whole_rows = rows / side * side;
  const std::int64_t whole_columns = columns / side * side;
  // In squares of a cache line, asking meanwhile for the lines of the next strip.
  constexpr std::int64_t line = 4 * side;
  for (std::int64_t strip = 0; strip < whole_columns; strip += line) {
    for (std::int64_t first = 0; first < whole_rows; first += line) {
      for (std::int64_t c = strip; c < std::min(strip + line, whole_columns); c += side) {
        for (std::int64_t ahead = c + line; ahead < c + line + side; ++ahead)
          __builtin_prefetch(from + ahead * from_stride + first, 0, 2);
        for (std::int64_t r = first; r < std::min(first + line, whole_rows); r += side)
          transpose_square(from + c * from_stride + r, from_stride, to + r * to_stride + c, to_stride);
      }
    }
  }
  for (std::int64_t r = 0; r < rows; ++r) {
    for (std::int64_t c = r < whole_rows ? whole_columns : 0; c < columns; ++c)
      to[r * to_stride + c] = from[c * from_stride + r];
  }
}

template <class Real>
Matrices<Real>::Matrices(const View& view, const Buffers& buffers)
    : data_(address_of(view, buffers)),
      dtype_(buffers[view.buffer].dtype()),
      element_bytes_(static_cast<std::int64_t>(size_of(dtype_))),
      batch_{{}, {view.shape.begin(), view.shape.end() - 2}, {view.strides.begin(), view.strides.end() - 2}},
      rows_(view.shape[view.rank() - 2]),
      columns_(view.shape.back()),
      row_stride_(view.strides[view.rank() - 2]),
      column_stride_(view.strides.back()) {}

template <class Real>
void Matrices<Real>::read(const Tile& tile, Real* to) const {
  with_element_type(dtype_, [&]<class T>(T /*zero*/) {
    const T* const from = reinterpret_cast<const T*>(start(tile));
    if constexpr (std::is_same_v<T, Real>) {
      if (row_stride_ == 1 && column_stride_ > 1)
        return transpose(from, column_stride_, to, tile.columns, tile.rows, tile.columns);
    }
    if (column_stride_ == 1 && row_stride_ == tile.columns)
      return read_line(from, 1, to, tile.rows * tile.columns);
    for (std::int64_t row = 0; row < tile.rows; ++row)
      read_line(from + row * row_stride_, column_stride_, to + row * tile.columns, tile.columns);
  });
}

template <class Real>
void Matrices<Real>::write(const Tile& tile, const Real* from) const {
  with_element_type(dtype_, [&]<class T>(T /*zero*/) {
    T* const to = reinterpret_cast<T*>(start(tile));
    if (column_stride_ == 1 && row_stride_ == tile.columns)
      return write_line(from, to, 1, tile.rows * tile.columns);
    for (std::int64_t row = 0; row < tile.rows; ++row)
      write_line(from + row * tile.columns, to + row * row_stride_, column_stride_, tile.columns);
  });
}

template class Matrices<float>;
template class Matrices<double>;
template void transpose(const std::uint16_t*, std::int64_t, std::uint16_t*, std::int64_t, std::int64_t,
                        std::int64_t);
template void transpose(const float*, std::int64_t, float*, std::int64_t, std::int64_t, std::int64_t);
template void transpose(const double*, std::int64_t, double*, std::int64_t, std::int64_t, std::int64_t);

}  // namespace kscope::cpu
