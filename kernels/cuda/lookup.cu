// Embeddings and their gradients.
#include <cmath>

#include "row.cuh"

namespace kscope::cuda {
namespace {

constexpr int lookup_threads = 256;

template <class T, int width>
__global__ void __launch_bounds__(lookup_threads) gather_kernel(const GatherArguments<T> all) {
  const std::int64_t first = thread_number() * width;
  if (first >= all.count * all.columns) return;
  const double row = all.indices[first / all.columns];
  const bool known = row >= 0 && row < static_cast<double>(all.rows);
  const std::int64_t from = known ? static_cast<std::int64_t>(row) * all.columns + first % all.columns : 0;
  store_reals(all.out + first, load_optional<width>(known ? all.table : nullptr, from, RealOf<T>(NAN)));
}

template <class T>
__global__ void __launch_bounds__(lookup_threads) scatter_kernel(const ScatterArguments<T> all) {
  const std::int64_t element = thread_number();
  if (element >= all.count * all.columns) return;
  const double row = all.indices[element / all.columns];
  if (!(row >= 0 && row < static_cast<double>(all.rows)) || row == static_cast<double>(all.padding_row))
    return;
  atomicAdd(all.sums + static_cast<std::int64_t>(row) * all.columns + element % all.columns,
            static_cast<RealOf<T>>(all.in[element]));
}

}  // namespace

template <class T>
cudaError_t launch_gather(const GatherArguments<T>& arguments, cudaStream_t stream) {
  const bool packed = in_packs(arguments.columns, {arguments.table});
  const std::int64_t threads = arguments.count * arguments.columns / (packed ? pack_size<T> : 1);
  return launch(packed ? gather_kernel<T, pack_size<T>> : gather_kernel<T, 1>,
                blocks_for(threads, lookup_threads), lookup_threads, stream, arguments);
}

template <class T>
cudaError_t launch_scatter(const ScatterArguments<T>& arguments, cudaStream_t stream) {
  return launch(scatter_kernel<T>, blocks_for(arguments.count * arguments.columns, lookup_threads),
                lookup_threads, stream, arguments);
}

template cudaError_t launch_gather(const GatherArguments<float>&, cudaStream_t);
template cudaError_t launch_gather(const GatherArguments<double>&, cudaStream_t);
template cudaError_t launch_gather(const GatherArguments<__half>&, cudaStream_t);
template cudaError_t launch_gather(const GatherArguments<__nv_bfloat16>&, cudaStream_t);
template cudaError_t launch_scatter(const ScatterArguments<float>&, cudaStream_t);
template cudaError_t launch_scatter(const ScatterArguments<double>&, cudaStream_t);
template cudaError_t launch_scatter(const ScatterArguments<__half>&, cudaStream_t);
template cudaError_t launch_scatter(const ScatterArguments<__nv_bfloat16>&, cudaStream_t);

}  // namespace kscope::cuda
