#include "common/ordered_stages.h"

#include <condition_variable>
#include <mutex>
#include <vector>

#include "common/machine.h"

namespace verto {
namespace {

// Items are numbered as read, and item N lives in slot N % slots.
class Pipeline {
 public:
  Pipeline(const Stages& stages, std::size_t slots) : stages_(&stages), is_worked_(slots) {}

  void serve() {
    Lock lock(mutex_);
    try {
      while (!has_failed_ && (!has_ended_ || written_ < read_)) {
        if (write_one(lock) || read_one(lock) || work_one(lock)) {
          changed_.notify_all();
        } else {
          changed_.wait(lock);
        }
      }
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      has_failed_ = true;
      changed_.notify_all();
      throw;
    }
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  // Each returns whether it found something to do, and lets go of the lock while doing it.

  bool write_one(Lock& lock) {
    const std::size_t slot = written_ % is_worked_.size();
    if (!is_worked_[slot]) return false;
    is_worked_[slot] = false;  // also keeps other threads out until written_ moves on
    lock.unlock();
    stages_->write(slot);
    lock.lock();
    ++written_;
    return true;
  }

  bool read_one(Lock& lock) {
    if (is_reading_ || has_ended_ || read_ - written_ == is_worked_.size()) return false;
    const std::size_t slot = read_ % is_worked_.size();
    is_reading_ = true;
    lock.unlock();
    const bool filled = stages_->read(slot);
    lock.lock();
    is_reading_ = false;
    has_ended_ = !filled;
    read_ += filled ? 1 : 0;
    return true;
  }

  bool work_one(Lock& lock) {
    if (started_ == read_) return false;
    const std::size_t slot = started_++ % is_worked_.size();
    lock.unlock();
    stages_->work(slot);
    lock.lock();
    is_worked_[slot] = true;
    return true;
  }

  const Stages* stages_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<bool> is_worked_;
  std::size_t read_ = 0;
  std::size_t started_ = 0;
  std::size_t written_ = 0;
  bool is_reading_ = false;
  bool has_ended_ = false;
  bool has_failed_ = false;
};

}  // namespace

void run_pipeline(const Stages& stages, std::size_t slots, int threads) {
  Pipeline pipeline(stages, slots);
  parallel_for(static_cast<std::size_t>(threads), threads, [&](std::size_t /*thread*/) { pipeline.serve(); });
}

}  // namespace verto
