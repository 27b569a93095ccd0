#include "kscope/timing/gpu_context.hpp"

#include "kscope/timing/gpu_events.hpp"

namespace kscope::detail {
namespace {

template <class Function>
Function* driver_function(const GpuRuntime& runtime, const char* name) {
  void* function = nullptr;
  const int error = runtime.find_in_driver != nullptr ? runtime.find_in_driver(name, function) : 0;
  if (is_own_gpu_error(error)) runtime.clear_error();
  return error == 0 ? reinterpret_cast<Function*>(function) : nullptr;
}

struct ContextCalls {
  int (*get_current)(CUctx_st** context);
  int (*get_id)(CUctx_st* context, unsigned long long* id);
};

/// All runtimes of a process share one driver.
const ContextCalls& context_calls(const GpuRuntime& runtime) {
  static const ContextCalls calls{
      driver_function<int(CUctx_st**)>(runtime, "cuCtxGetCurrent"),
      driver_function<int(CUctx_st*, unsigned long long*)>(runtime, "cuCtxGetId")};
  return calls;
}

}  // namespace

int find_gpu_context(const GpuRuntime& runtime, GpuContext& context) {
  constexpr int no_context = 201;
  const ContextCalls& calls = context_calls(runtime);
  if (calls.get_current == nullptr || calls.get_id == nullptr) return 0;
  if (const int error = calls.get_current(&context.handle); error != 0) return error;
  return context.handle != nullptr ? calls.get_id(context.handle, &context.id) : no_context;
}

int check_gpu_context(const GpuCall& call) {
  constexpr int destroyed = 709;
  if (call.context.handle == nullptr) return 0;
  unsigned long long id = 0;
  const int error = context_calls(*call.runtime).get_id(call.context.handle, &id);
  return error == 0 && id != call.context.id ? destroyed : error;
}

}  // namespace kscope::detail
