// A program with NVTX ranges round work of known length, which scripts/gpu-check records. With an argument
// it is killed at its end.
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <thread>

__global__ void spin(int64_t nanoseconds) {
  int64_t start = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  for (int64_t now = start; now - start < nanoseconds;)
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
}

template <class Work>
void in_range(const char* name, const Work& work) {
  nvtxRangePushA(name);
  work();
  nvtxRangePop();
}

int main(int argc, char** /*argv*/) {
  constexpr size_t bytes = size_t{1} << 24;
  void* host = nullptr;
  void* device = nullptr;
  cudaStream_t stream = nullptr;
  cudaStream_t beside = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaMallocHost(&host, bytes);
  cudaMalloc(&device, bytes);
  cudaStreamCreate(&stream);
  cudaStreamCreateWithFlags(&beside, cudaStreamNonBlocking);

  spin<<<1, 1, 0, beside>>>(300'000'000);  // It ends during the capture, so the recorder has work to fetch.
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  spin<<<1, 1, 0, stream>>>(500'000);
  usleep(600'000);  // The recorder flushes meanwhile, which must not break the capture.
  spin<<<1, 1, 0, stream>>>(500'000);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&replay, graph, 0);

  // Each range has ended long before its work runs.
  for (int step = 0; step < 10; ++step) {
    in_range("long", [&] { spin<<<1, 1, 0, stream>>>(5'000'000); });
    in_range("short", [&] { spin<<<1, 1, 0, stream>>>(400'000); });
    in_range("graph", [&] { cudaGraphLaunch(replay, stream); });
    in_range("copy", [&] { cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream); });
    in_range("clear", [&] { cudaMemsetAsync(device, 0, bytes, stream); });
    in_range("wait", [&] {
      std::thread([&] { in_range("other thread", [&] { spin<<<1, 1, 0, stream>>>(2'000'000); }); }).join();
      cudaStreamSynchronize(stream);
    });
  }
  if (cudaGetLastError() != cudaSuccess) return 1;
  if (argc > 1) {
    sleep(2);
    raise(SIGKILL);
  }
  return cudaDeviceReset() == cudaSuccess ? 0 : 1;
}
