#pragma once

#include <cstddef>
#include <span>

namespace verto::training {

// Where a worker stands in its group. The worker of rank 0 is the first, which alone writes and speaks.
struct Rank {
  int index = 0;
  int count = 1;
  int index_on_host = 0;
  int count_on_host = 1;
  int count_on_cores = 1;  // those on its host, itself included, that vie for the cores which it may use

  [[nodiscard]] bool is_first() const { return index == 0; }
};

// The processes that train one model together. Every worker makes the same calls of sum and broadcast, in
// the same order and with spans of the same size, which are in host memory. A long wait in either takes next
// to no CPU time.
class Workers {
 public:
  virtual ~Workers() = default;

  [[nodiscard]] virtual Rank rank() const = 0;

  // Replaces each value with its sum over the workers. All get the same bits.
  virtual void sum(std::span<float> values) = 0;
  virtual void sum(std::span<double> values) = 0;

  // Overwrites `bytes` with those of the first worker.
  virtual void broadcast(std::span<std::byte> bytes) = 0;

  // Ends every worker of the group at once.
  [[noreturn]] virtual void abort(int status) = 0;
};

// The group of one process.
Workers& lone_worker();

}  // namespace verto::training
