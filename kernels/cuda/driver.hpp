#pragma once

#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

namespace kscope::cuda {

/// Through the runtime, so that nothing links the driver. Null if the driver lacks the function.
template <class Function>
Function driver_function(const char* name, [[maybe_unused]] unsigned version = 12000) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  const cudaError_t error =
      cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableDefault, nullptr);
#else
  const cudaError_t error = cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, nullptr);
#endif
  return error == cudaSuccess ? reinterpret_cast<Function>(address) : nullptr;
}

}  // namespace kscope::cuda
