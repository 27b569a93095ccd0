#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstring>

#include "kernels.hpp"

namespace kscope::cuda {

/// Elements that move in one instruction.
template <class T>
struct alignas(pack_bytes) Pack {
  T at[pack_size<T>];
};

// These go through uint4, as nvcc copies an array of 16-bit classes element by element.
template <class T>
__device__ Pack<T> load_pack(const T* from) {
  const uint4 bits = *reinterpret_cast<const uint4*>(from);
  Pack<T> pack;
  memcpy(static_cast<void*>(&pack), &bits, sizeof bits);
  return pack;
}

template <class T>
__device__ void store_pack(T* to, const Pack<T>& pack) {
  uint4 bits;
  memcpy(&bits, &pack, sizeof bits);
  *reinterpret_cast<uint4*>(to) = bits;
}

}  // namespace kscope::cuda
