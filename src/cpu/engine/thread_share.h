#pragma once

#include <algorithm>
#include <atomic>

namespace verto::cpu {

// A model's threads, and how many passes are running on them.
struct ThreadBudget {
  int threads = 1;
  std::atomic<int> users = 0;
};

// One pass's part of the budget. When there are fewer sentences than threads, the spare ones help.
class ThreadShare {
 public:
  explicit ThreadShare(ThreadBudget& budget) : budget_(budget) { ++budget_.users; }
  ThreadShare(const ThreadShare&) = delete;
  ThreadShare& operator=(const ThreadShare&) = delete;
  ~ThreadShare() { --budget_.users; }

  [[nodiscard]] int threads() const {
    return std::max(budget_.threads / budget_.users.load(std::memory_order_relaxed), 1);
  }

 private:
  ThreadBudget& budget_;
};

}  // namespace verto::cpu
