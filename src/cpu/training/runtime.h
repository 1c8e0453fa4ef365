#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "cpu/kernels/matrix_product.h"

namespace verto::cpu {

// What the pass borrows from whoever runs it, so that it shares one pool of threads with the optimizer.
struct Runtime {
  int (*threads)() = [] { return 1; };
  // Calls `work(thread)` for each of threads(), at the same time.
  void (*on_each_thread)(const std::function<void(int)>& work) = [](const auto& work) { work(0); };
  // A library's product in float32, on all threads. Null for Verto's own kernels.
  void (*multiply)(const MatrixProduct&) = nullptr;

  // Calls `body(thread, row)` for each row. Each thread has one even share of them.
  template <typename Body>
  void share_out(std::int64_t rows, const Body& body) const {
    const int count = threads();
    on_each_thread([&](int thread) {
      for (std::int64_t row = rows * thread / count, end = rows * (thread + 1) / count; row < end; ++row)
        body(thread, row);
    });
  }

  // The same for items of unequal cost. A thread that has done its share helps with the others.
  template <typename Body>
  void share_out_uneven(std::int64_t items, const Body& body) const {
    struct alignas(64) Share {
      std::atomic<std::int64_t> taken = 0;
    };
    const int count = threads();
    std::vector<Share> shares(count);
    on_each_thread([&](int thread) {
      for (int turn = 0; turn < count; ++turn) {
        const int owner = (thread + turn) % count;
        const auto take = [&] { return (items * owner / count) + shares[owner].taken++; };
        for (std::int64_t item = take(); item < items * (owner + 1) / count; item = take())
          body(thread, item);
      }
    });
  }

  template <typename Body>
  void for_rows(std::int64_t rows, const Body& body) const {
    share_out(rows, [&](int /*thread*/, std::int64_t row) { body(row); });
  }
};

}  // namespace verto::cpu
