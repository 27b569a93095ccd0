#include "scripted_runtime.hpp"

#include <utility>

namespace scripted = kscope::test::scripted;

struct CUevent_st {
  int device = 0;
  CUstream_st* stream = nullptr;
  std::int64_t at_ns = 0;
};

namespace {

thread_local int scripted_device = 0;

cudaError_t scripted_outcome(cudaError_t error = cudaSuccess) {
  ++scripted::calls;
  if (scripted::fault != cudaSuccess) error = scripted::fault;
  if (error != cudaSuccess) scripted::last_error = error;
  return error;
}

void unsafe_in_capture() {
  if (scripted::captures > 0 && scripted::capture_mode != cudaStreamCaptureModeRelaxed)
    scripted::capture_broken = true;
}

}  // namespace

cudaError_t cudaPeekAtLastError() { return scripted::last_error; }
cudaError_t cudaGetLastError() { return std::exchange(scripted::last_error, cudaSuccess); }
const char* cudaGetErrorName(cudaError_t error) {
  return error == cudaErrorIllegalAddress ? "cudaErrorIllegalAddress" : "another error";
}

/// The null stream is the legacy one, and is used only while another captures.
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  if (stream == nullptr) return scripted_outcome(cudaErrorStreamCaptureImplicit);
  *status = stream->capturing ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return scripted_outcome();
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, scripted::capture_mode);
  return scripted_outcome();
}

cudaError_t cudaGetDevice(int* device) {
  *device = scripted_device;
  return scripted_outcome();
}

cudaError_t cudaSetDevice(int device) {
  scripted_device = device;
  return scripted_outcome();
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  unsafe_in_capture();
  *event = new CUevent_st{scripted_device};
  ++scripted::events;
  return scripted_outcome();
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  unsafe_in_capture();
  delete event;
  --scripted::events;
  return scripted_outcome();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (stream == nullptr || stream->capturing) scripted::capture_broken = true;
  if (stream == nullptr || event->device != stream->device)
    return scripted_outcome(cudaErrorInvalidResourceHandle);
  *event = {event->device, stream, stream->queued_ns};
  return scripted_outcome();
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  unsafe_in_capture();
  if (event->device != scripted_device) return scripted_outcome(cudaErrorInvalidDevice);
  return scripted_outcome(event->at_ns <= event->stream->finished_ns ? cudaSuccess : cudaErrorNotReady);
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  *ms = static_cast<float>(end->at_ns - start->at_ns) / 1e6F;
  return cudaEventQuery(end);
}
