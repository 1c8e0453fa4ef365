#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

namespace verto {

// Threads that lend a hand with jobs of a few microseconds. They spin between jobs, and sleep if none comes.
// The owner does whatever they have not taken, so it never waits for one to wake.
class SpinPool {
 public:
  SpinPool() = default;
  SpinPool(const SpinPool&) = delete;
  SpinPool& operator=(const SpinPool&) = delete;
  ~SpinPool();

  // Calls `task(index)` for each index below `count`, on up to that many threads. It must not throw.
  void run(int count, const std::function<void(int)>& task);

 private:
  void serve();
  bool take_task();

  // A task is claimed before task_ is read, and its job lasts until every claimed task is done.
  const std::function<void(int)>* task_ = nullptr;
  std::atomic<int> unclaimed_ = 0;  // negative once the pool is shut down
  std::atomic<int> unfinished_ = 0;
  std::vector<std::jthread> helpers_;
};

}  // namespace verto
