#include "training/distributed/launch.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>

#include "verto/diagnostic.h"

namespace verto::training {
namespace {

struct LauncherVariables {
  const char* count;
  const char* rank;
};

// The first that is set decides, since mpirun inside a Slurm job passes Slurm's variables on. SLURM_NTASKS is
// not among them: a batch script has it too, and only srun describes a step.
constexpr std::array launchers{LauncherVariables{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
                               LauncherVariables{"PMI_SIZE", "PMI_RANK"},
                               LauncherVariables{"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}};

std::optional<int> number_in_environment(const char* name) {
  const char* text = std::getenv(name);
  int number = 0;
  if (text == nullptr || std::from_chars(text, text + std::strlen(text), number).ec != std::errc()) return {};
  return number;
}

}  // namespace

std::optional<GroupLaunch> find_group_launch() {
  for (const LauncherVariables& launcher : launchers) {
    const std::optional<int> count = number_in_environment(launcher.count);
    if (!count) continue;
    if (*count < 2) break;
    return GroupLaunch{launcher.count, *count, number_in_environment(launcher.rank).value_or(0)};
  }
  return std::nullopt;
}

std::unique_ptr<Workers> join_workers(const GroupLaunch& launch) {
  constexpr const char* library_name = "libverto_mpi.so";           // found through the program's run path
  void* library = ::dlopen(library_name, RTLD_LAZY | RTLD_GLOBAL);  // MPI's own plug-ins need its symbols
  const void* entry = library == nullptr ? nullptr : ::dlsym(library, "verto_workers_entry");
  if (entry == nullptr) {
    throw Error(Diagnostic::error("no-mpi", "several workers were started, but this Verto has no MPI")
                    .at(library_name, ::dlerror())
                    .at(launch.count_variable, fmt::format("is {}", launch.count))
                    .fixed_by("start one process, or build again where CMake finds Open MPI"));
  }
  std::unique_ptr<Workers> workers = static_cast<const WorkersEntry*>(entry)->join();
  if (workers->rank().count != launch.count) {
    throw Error(
        Diagnostic::error("workers-apart", "the workers that were started cannot reach each other")
            .at(launch.count_variable, fmt::format("is {}", launch.count))
            .at("MPI", fmt::format("makes a group of {}", workers->rank().count))
            .fixed_by("use the mpirun of the Open MPI that Verto was built with, or srun --mpi=pmix"));
  }
  return workers;
}

}  // namespace verto::training
