#include "app/cli/command.hpp"
#include "checks.hpp"
#include "kscope/bench/child.hpp"

namespace kscope {
namespace {

struct Check {
  const char* name;
  void (*run)(Checker&);
  bool needs_gpu;
};

/// In a child, as this process goes on to fork.
void require_usable(Device device) {
  Child child([&](const Send& send) {
    if (const auto backend = open_backend(device); !backend) send({.payload = backend.error().message});
  });
  if (const auto obstacle = child.receive({}, std::atomic(false)))
    throw Failure({to_string(device) + " cannot be used: " + obstacle->payload});
}

ExitStatus check_all(Device device, const Path& folder) {
  require_usable(device);
  Checker checker(device, folder);
  for (const Check& check : {Check{"kernels", check_kernels, false},
                             {"known lengths", check_known_lengths, false},
                             {"empty, stray and waiting work", check_awkward_work, true},
                             {"GPU scopes", check_gpu_scopes, true},
                             {"rates", check_rates, false},
                             {"examples", check_examples, false},
                             {"recording", check_recording, true},
                             {"Nsight Compute", check_against_nsight, true},
                             {"compute-sanitizer", check_under_sanitizer, true},
                             {"faults", check_faults, false}}) {
    if (check.needs_gpu && !checker.on_gpu()) {
      checker.add(Finding::skip, check.name, "it needs a GPU");
      continue;
    }
    try {
      check.run(checker);
    } catch (const std::exception& problem) {
      checker.add(Finding::fail, check.name, problem.what());
    }
  }
  return checker.finish() ? ExitStatus::fine : ExitStatus::wrong_result;
}

}  // namespace
}  // namespace kscope

int main(int argc, char** argv) {
  using namespace kscope;
  Device device = DeviceType::cuda;
  Path folder = "gpu-check-report";
  return run_only({"gpu-check",
                   "Verifies and times every CUDA path on a real GPU, and writes a report",
                   "  scripts/gpu-check\n  scripts/gpu-check --device cuda:1 -o report",
                   {{"--device", "DEVICE", "cuda[:N]; or cpu, to rehearse the checks that need no GPU",
                     [&](const std::string& text) { device = parse_device(text).value(); }},
                    {"-o,--output", "DIR", "Where the report goes; by default gpu-check-report",
                     [&](const std::string& text) { folder = text; }}},
                   [&](const auto& /*command_line*/) { return check_all(device, folder); }},
                  argc, argv);
}
