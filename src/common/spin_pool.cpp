#include "common/spin_pool.h"

#include <hwy/cache_control.h>

#include <chrono>

namespace verto {
namespace {

// Longer than the gap between two products, and than search takes between two steps.
constexpr std::chrono::microseconds patience{200};

// Whether `condition` came to hold in that time.
template <typename Condition>
bool spin_until(const Condition& condition) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (int turn = 1; !condition(); ++turn) {
    hwy::Pause();
    if (turn % 64 == 0 && std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

}  // namespace

SpinPool::~SpinPool() {
  unclaimed_ = -1;
  unclaimed_.notify_all();
}

void SpinPool::run(int count, const std::function<void(int)>& task) {
  while (std::ssize(helpers_) < count - 1) helpers_.emplace_back([this] { serve(); });
  task_ = &task;
  unfinished_ = count;
  unclaimed_ = count;
  unclaimed_.notify_all();
  while (take_task()) {
  }
  // A helper that takes this long has lost its core, and may need this one.
  if (spin_until([&] { return unfinished_ == 0; })) return;
  while (unfinished_ != 0) std::this_thread::yield();
}

void SpinPool::serve() {
  while (unclaimed_ >= 0) {
    if (!take_task() && !spin_until([&] { return unclaimed_ != 0; })) unclaimed_.wait(0);
  }
}

bool SpinPool::take_task() {
  int left = unclaimed_;
  while (left > 0 && !unclaimed_.compare_exchange_weak(left, left - 1)) {
  }
  if (left <= 0) return false;
  (*task_)(left - 1);
  --unfinished_;
  return true;
}

}  // namespace verto
