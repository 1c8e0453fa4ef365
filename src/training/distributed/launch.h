#pragma once

#include <memory>
#include <optional>
#include <string>

#include "training/distributed/workers.h"

namespace verto::training {

// What a launcher says, in the environment, of the processes that it started together.
struct GroupLaunch {
  std::string count_variable;  // the name that `count` was read from
  int count = 0;
  int rank = 0;
};

// Nothing for a process that is on its own, even inside a job that has room for more.
std::optional<GroupLaunch> find_group_launch();

// Loads and starts MPI, once in a process's life. Throws Error unless the whole launch forms one group.
// Dropping the result waits for all workers to do so.
std::unique_ptr<Workers> join_workers(const GroupLaunch& launch);

// What the MPI library offers.
struct WorkersEntry {
  std::unique_ptr<Workers> (*join)();
};

}  // namespace verto::training
