#pragma once

#include <cstdint>
#include <functional>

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

  template <typename Body>
  void for_rows(std::int64_t rows, const Body& body) const {
    share_out(rows, [&](int /*thread*/, std::int64_t row) { body(row); });
  }
};

}  // namespace verto::cpu
