#include "pipeline/run/worker.h"

#include <fmt/ranges.h>

#include <chrono>
#include <thread>

#include "data/shards/shard_set.h"
#include "pipeline/run/training_run.h"
#include "training/distributed/step_command.h"
#include "verto/version.h"

namespace verto {
namespace {

Manifest shared_manifest(const Assignment& assignment, int rank) {
  const bool is_there = is_file(manifest_path(assignment.shards));
  Manifest manifest = is_there ? read_manifest(assignment.shards) : Manifest();
  if (manifest.data_identity == assignment.data_identity) return manifest;
  throw Error(
      Diagnostic::error("run-not-shared", "a worker cannot see the prepared data")
          .at(assignment.shards.string(),
              fmt::format("{} on the host of worker {}", is_there ? "holds other data" : "is missing", rank))
          .fixed_by("put run_dir on a file system that every host has at the same path"));
}

int follow_first_worker(Workers& workers, const std::function<bool()>& should_stop) {
  const StepCommand command = receive_command(workers, /*was_asked_to_stop=*/false);
  if (command.kind == StepCommand::Kind::end) return static_cast<int>(command.number);
  Assignment assignment;
  share_assignment(workers, assignment);
  const ShardSet shards(assignment.shards, shared_manifest(assignment, workers.rank().index));
  BatchStream stream = open_stream(workers, assignment, shards);
  const std::unique_ptr<TrainingBackend> backend = start_backend(workers, assignment, {});
  return follow_commands(workers, *backend, stream, should_stop);
}

}  // namespace

int run_worker(const GroupLaunch& launch, const std::filesystem::path& config_path,
               const std::vector<std::string>& overrides, Reporter& console,
               const std::function<bool()>& should_stop, const std::function<int()>& report_failure) {
  std::unique_ptr<Workers> workers;
  WorkerGroup group;
  try {
    workers = join_workers(launch);
    group = form_group(
        *workers,
        fmt::format("verto {} train {}{}{}", version(), std::filesystem::absolute(config_path).string(),
                    overrides.empty() ? "" : " --set ", fmt::join(overrides, " --set ")));
    if (!workers->rank().is_first()) return follow_first_worker(*workers, should_stop);
    return run_training(config_path, overrides, console, should_stop, group).finished ? 0
                                                                                      : stopped_on_request;
  } catch (const std::exception&) {
    if (launch.rank != 0) {
      // If the first worker has met the same failure, it reports it and ends the job in this time.
      std::this_thread::sleep_for(std::chrono::seconds(3));
      console.say(fmt::format("worker {} cannot go on", launch.rank));
    }
    const int status = report_failure();
    if (!workers) return status;
    // The others may be in the middle of any exchange, where no order reaches them.
    if (!workers->rank().is_first() || group.has_started) workers->abort(status);
    send_command(*workers, {StepCommand::Kind::end, status});
    return status;
  }
}

}  // namespace verto
