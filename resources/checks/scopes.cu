// A program with GPU scopes, for scripts/gpu-check: `scopes ACT DEVICE`. It exits with 1 if a scope has
// disturbed it.
#include <kscope/cuda.hpp>

#include <cstdio>
#include <map>
#include <thread>

#define REQUIRE(condition)                                  \
  if (!(condition)) {                                       \
    std::printf("line %d: not %s\n", __LINE__, #condition); \
    std::exit(1);                                           \
  }

using namespace std::chrono_literals;

__global__ void spin_kernel(int64_t nanoseconds) {
  int64_t start = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  for (int64_t now = start; now - start < nanoseconds;)
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
}

__global__ void store_kernel(float* to) { *to = 1; }

void spin(cudaStream_t stream, std::chrono::nanoseconds time) {
  spin_kernel<<<1, 1, 0, stream>>>(time.count());
}

void timed_millisecond(const char* name, cudaStream_t stream) {
  KSCOPE_GPU_SCOPE(name, stream);
  spin(stream, 1ms);
}

/// Ten scopes behind other work, which must still be running when they have closed.
void known_scopes(cudaStream_t stream) {
  spin(stream, 200ms);
  for (int i = 0; i < 10; ++i) timed_millisecond("known", stream);
  kscope::flush_gpu_scopes();
  REQUIRE(cudaStreamQuery(stream) == cudaErrorNotReady);
}

/// Earlier scopes are polled and resolved while the capture is open.
void capture_and_replay(cudaStream_t captured) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  REQUIRE(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal) == cudaSuccess);
  timed_millisecond("captured", captured);
  { KSCOPE_GPU_SCOPE("legacy stream", nullptr); }
  std::this_thread::sleep_for(300ms);
  kscope::flush_gpu_scopes();
  REQUIRE(cudaStreamEndCapture(captured, &graph) == cudaSuccess);
  size_t nodes = 0;
  REQUIRE(cudaGraphGetNodes(graph, nullptr, &nodes) == cudaSuccess && nodes == 1);
  REQUIRE(cudaGraphInstantiate(&executable, graph, 0) == cudaSuccess);
  REQUIRE(cudaGraphLaunch(executable, captured) == cudaSuccess);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess);
}

/// First another stream than the one whose events are pending, then that one itself.
void capture(cudaStream_t stream) {
  cudaStream_t blocking = nullptr;
  REQUIRE(cudaStreamCreate(&blocking) == cudaSuccess);
  capture_and_replay(blocking);
  spin(stream, 200ms);
  timed_millisecond("pending", stream);
  capture_and_replay(stream);
  REQUIRE(kscope::thread_timers().scope("pending").device_timer().count() == 1);
}

void fault(cudaStream_t stream) {
  REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
  kscope::flush_gpu_scopes();
  cudaError_t refusal = cudaSuccess;
  {
    KSCOPE_GPU_SCOPE("bad launch", stream);
    spin_kernel<<<1, 100'000, 0, stream>>>(0);
    refusal = cudaPeekAtLastError();
  }
  REQUIRE(refusal != cudaSuccess && cudaGetLastError() == refusal);
  {
    KSCOPE_GPU_SCOPE("bad address", stream);
    store_kernel<<<1, 1, 0, stream>>>(nullptr);
  }
  std::this_thread::sleep_for(300ms);
  timed_millisecond("after the fault", stream);
  REQUIRE(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

void exit_with_work_queued(cudaStream_t stream) {
  REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
  KSCOPE_GPU_SCOPE("unfinished", stream);
  spin(stream, 2s);
}

void reset(cudaStream_t stream) {
  REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
  REQUIRE(kscope::release_gpu_events());
  REQUIRE(cudaDeviceReset() == cudaSuccess);
  timed_millisecond("after the reset", nullptr);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
}

/// Resets with events in the pool and in an open scope, and again with some on their way to being read.
void unannounced_reset(cudaStream_t stream) {
  REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
  kscope::flush_gpu_scopes();
  {
    KSCOPE_GPU_SCOPE("across the reset", stream);
    REQUIRE(cudaDeviceReset() == cudaSuccess);
  }
  timed_millisecond("after the reset", nullptr);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess);
  REQUIRE(kscope::thread_timers().scope("after the reset").device_timer().count() == 1);
  timed_millisecond("before the last reset", nullptr);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess && cudaDeviceReset() == cudaSuccess);
}

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)(cudaStream_t)> acts{{"capture", capture},
                                                                {"fault", fault},
                                                                {"exit", exit_with_work_queued},
                                                                {"reset", reset},
                                                                {"unannounced reset", unannounced_reset}};
  REQUIRE(argc == 3 && acts.contains(argv[1]));
  cudaStream_t stream = nullptr;
  REQUIRE(cudaSetDevice(std::atoi(argv[2])) == cudaSuccess);
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  spin(stream, 0ms);  // Loading a kernel waits for the device.
  REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
  known_scopes(stream);
  acts.at(argv[1])(stream);
}
