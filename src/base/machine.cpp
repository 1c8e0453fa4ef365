#include "base/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <thread>
#include <vector>

#include "base/files.h"

namespace verto {
namespace {

// The files called `name` of this process's control group (version 2) and of those above it.
std::vector<std::filesystem::path> control_group_files(const std::string& name) {
  const std::filesystem::path root = "/sys/fs/cgroup";
  std::vector<std::filesystem::path> files{root / name};
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4); !group.empty(); group = group.parent_path()) {
      files.push_back(root / group / name);
    }
  }
  return files;
}

}  // namespace

Choices<Device> device_choices() {
  return {{"cpu", Device::cpu}, {"cuda", Device::cuda}};
}

int available_cores() {
  cpu_set_t allowed;
  int cores = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                  ? CPU_COUNT(&allowed)
                  : static_cast<int>(std::thread::hardware_concurrency());
  for (const auto& file : control_group_files("cpu.max")) {
    double quota = 0;  // the word "max" does not parse, and means no limit
    double period = 0;
    if (std::ifstream(file) >> quota >> period)
      cores = std::min(cores, static_cast<int>(std::ceil(quota / period)));
  }
  return std::max(cores, 1);
}

std::int64_t available_memory() {
  std::int64_t bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  auto files = control_group_files("memory.max");
  files.emplace_back("/sys/fs/cgroup/memory/memory.limit_in_bytes");  // version 1
  for (const auto& file : files) {
    std::int64_t limit = 0;
    if (std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  }
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) == 0 && std::cmp_less(limit.rlim_cur, bytes)) {
      bytes = static_cast<std::int64_t>(limit.rlim_cur);
    }
  }
  return bytes;
}

std::int64_t peak_memory() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

bool machine_has_nvidia_gpu() {
  return is_folder("/proc/driver/nvidia/gpus");
}

bool processor_has_bfloat16() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

bool processor_favours_bfloat16() {
#ifdef __x86_64__
  return processor_has_bfloat16() && __builtin_cpu_is("amd");
#else
  return false;
#endif
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag first_failure;
  const auto take_work = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
  };
  {
    std::vector<std::jthread> others;
    for (int thread = 1; thread < threads && std::cmp_less(thread, count); ++thread)
      others.emplace_back(take_work);
    take_work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace verto
