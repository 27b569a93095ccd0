#include "kscope/timing/job.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace kscope {
namespace {

std::string launcher_text(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? text : "";
}

/// -1 unless the variable is a whole number.
int launcher_number(const char* variable) {
  const std::string text = launcher_text(variable);
  int number = -1;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data(), end, number).ptr == end ? number : -1;
}

std::string torchrun_job_id() {
  std::string id = launcher_text("TORCHELASTIC_RUN_ID");
  if (id.empty() || id == "none") id = launcher_text("MASTER_PORT");  // It tells jobs on one host apart.
  const int restarts = launcher_number("TORCHELASTIC_RESTART_COUNT");
  return restarts > 0 ? id + "-restart" + std::to_string(restarts) : id;
}

std::string slurm_job_id() {
  const std::string job = launcher_text("SLURM_JOB_ID");
  return job.empty() ? job : job + "-" + launcher_text("SLURM_STEP_ID");
}

std::string fit_for_file_name(std::string id) {
  constexpr std::size_t longest = 100;
  id.erase(0, id.size() - std::min(id.size(), longest));  // Ids differ at their ends.
  for (char& c : id) {
    if ((c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z')) c = '-';
  }
  return id;
}

}  // namespace

std::optional<Job> current_job() {
  const auto job = [](const char* rank, const char* size, std::string id) {
    return Job{launcher_number(rank), launcher_number(size), fit_for_file_name(std::move(id))};
  };
  const Job torch = job("RANK", "WORLD_SIZE", torchrun_job_id());
  const std::string slurm = slurm_job_id();
  // A batch script has SLURM_PROCID and SLURM_NTASKS too, but only srun sets the step's size. A container
  // platform may set RANK around any launcher.
  for (const Job& one : {launcher_number("LOCAL_RANK") >= 0 ? torch : Job{},
                         job("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", launcher_text("PMIX_NAMESPACE")),
                         job("PMI_RANK", "PMI_SIZE", slurm.empty() ? launcher_text("PMI_KVSNAME") : slurm),
                         job("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", slurm), torch}) {
    if (one.world_size > 1 && one.rank >= 0 && one.rank < one.world_size) return one;
  }
  return std::nullopt;
}

std::filesystem::path output_path_for(const std::filesystem::path& wanted, const std::optional<Job>& job) {
  std::error_code ignored;
  const bool folder = !wanted.has_filename() || is_directory(wanted, ignored);
  std::filesystem::path file = folder ? wanted / "run.kscope" : wanted;
  if (!job) return file;
  const std::string id = job->id.empty() ? "" : "." + job->id;
  const std::string extension = file.extension();
  return file.replace_filename(file.stem().string() + id + ".rank" + std::to_string(job->rank) + extension);
}

}  // namespace kscope
