#include <cmath>

#include "row.cuh"

namespace kscope::cuda {
namespace {

constexpr int reduce_threads = 256;

/// A thread joins every `parts`-th row of `width` columns, so its neighbours read the memory next to its own.
/// With one column, `width` rows count as one.
template <class T, int width>
__global__ void __launch_bounds__(reduce_threads) reduce_kernel(const ReduceArguments<T> all) {
  using Real = RealOf<T>;
  const bool folded = all.inner == 1;
  const std::int64_t length = folded ? width : all.inner;
  const std::int64_t rows = folded ? all.count / width : all.count;
  const std::int64_t column = thread_number() % (length / width) * width;
  const std::int64_t part = thread_number() / (length / width);  // Counted over all of `outer`.
  if (part >= all.outer * all.parts) return;
  const auto join = [&](Real a, Real b) { return !all.maximum ? a + b : a > b || std::isnan(a) ? a : b; };

  const T* const from = all.in + part / all.parts * rows * length + column;
  const std::int64_t first = part % all.parts;
  Reals<T, width> found = load_reals<width>(from + first * length);
  std::int64_t row = first + all.parts;
  for (; row + 3 * all.parts < rows; row += 4 * all.parts) {
    Reals<T, width> more[4];  // Loaded together, so that all four are in flight.
#pragma unroll
    for (int k = 0; k < 4; ++k) more[k] = load_reals<width>(from + (row + k * all.parts) * length);
#pragma unroll
    for (int k = 0; k < 4 * width; ++k)
      found.at[k % width] = join(found.at[k % width], more[k / width].at[k % width]);
  }
#pragma unroll 1
  for (; row < rows; row += all.parts) {
    const Reals<T, width> more = load_reals<width>(from + row * length);
#pragma unroll
    for (int i = 0; i < width; ++i) found.at[i] = join(found.at[i], more.at[i]);
  }
#pragma unroll
  for (int i = width - 1; i >= 0; --i) {
    if (folded && i > 0) {
      found.at[0] = join(found.at[0], found.at[i]);
      continue;
    }
    const Real result = found.at[i] * static_cast<Real>(all.scale);
    const std::int64_t at = part * all.inner + column + i;
    if (all.out.f16 != nullptr) all.out.f16[at] = static_cast<__half>(static_cast<float>(result));
    if (all.out.bf16 != nullptr) all.out.bf16[at] = static_cast<__nv_bfloat16>(static_cast<float>(result));
    if (all.out.real != nullptr) all.out.real[at] = result;
  }
}

template <class T>
int reduce_width(const ReduceArguments<T>& all) {
  return in_packs(all.inner == 1 ? all.count : all.inner, {all.in}) ? pack_size<T> : 1;
}

}  // namespace

template <class T>
std::int64_t reduce_parts(const ReduceArguments<T>& arguments) {
  const int width = reduce_width(arguments);
  constexpr std::int64_t enough_threads = 1 << 17;
  const std::int64_t rows = arguments.inner == 1 ? arguments.count / width : arguments.count;
  const std::int64_t share = arguments.outer * arguments.count * arguments.inner / width / enough_threads;
  // Along short rows, neighbouring threads only read neighbouring memory if there are several parts.
  const std::int64_t most = arguments.inner >= warp_size ? 1024 : 32;
  return rows <= 16 ? 1 : blocks_for(rows, std::clamp<std::int64_t>(share, 8, most));
}

template <class T>
cudaError_t launch_reduce(const ReduceArguments<T>& arguments, cudaStream_t stream) {
  const int width = reduce_width(arguments);
  const std::int64_t threads = arguments.outer * arguments.parts * blocks_for(arguments.inner, width);
  return launch(width > 1 ? reduce_kernel<T, pack_size<T>> : reduce_kernel<T, 1>,
                blocks_for(threads, reduce_threads), reduce_threads, stream, arguments);
}

template cudaError_t launch_reduce(const ReduceArguments<float>&, cudaStream_t);
template cudaError_t launch_reduce(const ReduceArguments<double>&, cudaStream_t);
template cudaError_t launch_reduce(const ReduceArguments<__half>&, cudaStream_t);
template cudaError_t launch_reduce(const ReduceArguments<__nv_bfloat16>&, cudaStream_t);
template std::int64_t reduce_parts(const ReduceArguments<float>&);
template std::int64_t reduce_parts(const ReduceArguments<double>&);
template std::int64_t reduce_parts(const ReduceArguments<__half>&);
template std::int64_t reduce_parts(const ReduceArguments<__nv_bfloat16>&);

}  // namespace kscope::cuda
