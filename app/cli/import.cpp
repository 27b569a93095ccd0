#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/sources.hpp"
#include "app/cli/values.hpp"
#include "kscope/model/shard_parts.hpp"
#include "kscope/model/tags.hpp"
#include "kscope/store/store.hpp"

namespace kscope {
namespace {

struct ImportOptions {
  Sources sources{std::nullopt};
  Path store = default_store();
  std::vector<std::string> tags;
};

ExitStatus import_runs(const ImportOptions& options) {
  const Fields tags = parse_tags(options.tags).value();
  if (options.store.parent_path() == data_folder()) make_folders(data_folder()).check();
  check_store_writable(options.store).check();
  std::vector<Run> runs = options.sources.read();
  for (Run& run : runs) {
    for (const Field& tag : tags) put_field(run.tags, tag);
  }
  const auto [added, known, sweeps] = merge_into_store(options.store, runs).value();
  // What shards lack is known only once they have met those in the store.
  std::erase_if(runs, [](const Run& run) { return !sweep_of(run).empty(); });
  runs.insert(runs.end(), sweeps.begin(), sweeps.end());
  say_warnings(runs);
  for (const Run& sweep : sweeps) {
    const std::vector<ShardPart> shards = split_shards(sweep);
    say(fmt::format("Run {} has {} of {} shards and {} of {} cases", sweep.id, shards.size(),
                    shards.front().count, sweep.results.size(), shards.front().cases));
  }
  std::string message =
      fmt::format("Added {} run{} to {}", added, added == 1 ? "" : "s", printable(options.store.string()));
  if (known > 0)
    message += fmt::format("; it had {} already{}", known, tags.empty() ? "" : ", whose tags are unchanged");
  say(message);
  return ExitStatus::fine;
}

}  // namespace

Command import_command() {
  const auto options = std::make_shared<ImportOptions>();
  ImportOptions& into = *options;
  return {"import", "Add the runs of other files to a store; those it has already are left alone",
          R"(  kernelscope import trace.json.gz --tags model:v2
  kernelscope import nightly/ --store history.kscope
  kernelscope import sweep/        the shards of a sweep become one run
  ./bench --benchmark_format=json | kernelscope import -)",
          into.sources.options(
              {{"--store", "FILE", "Add them here; by default to $KSCOPE_STORE, else your own store",
                [&into](const std::string& text) { into.store = text; }},
               words_option("--tags", "KEY:VALUE,...", "Labels for the new runs", into.tags)}),
          [options](const auto& /*command_line*/) { return import_runs(*options); }};
}

}  // namespace kscope
