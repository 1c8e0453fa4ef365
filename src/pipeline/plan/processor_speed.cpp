#include "pipeline/plan/processor_speed.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <memory>
#include <vector>

#include "common/machine.h"
#include "cpu/kernels/bfloat_product.h"
#include "cpu/kernels/kernels.h"

namespace verto::pipeline {
namespace {

// The best of many short turns, so that other work on the machine hardly counts.
double rate_of(void (*multiply)(const cpu::MatrixProduct&, float*), std::chrono::milliseconds time) {
  constexpr std::size_t size = 384;
  struct alignas(64) Scratch {
    std::array<float, cpu::product_scratch_size> values;
  };
  const auto scratch = std::make_unique<Scratch>();
  const std::vector<float> factor(size * size, 1);
  std::vector<float> out(size * size);
  const cpu::MatrixProduct product{out.data(), size, {factor.data(), size}, {factor.data(), size, true}, size,
                                   size,       size};

  using Clock = std::chrono::steady_clock;
  const Clock::time_point end = Clock::now() + time;
  Clock::duration best = Clock::duration::max();
  for (int turn = 0; turn < 2 || Clock::now() < end; ++turn) {
    const Clock::time_point start = Clock::now();
    multiply(product, scratch->values.data());
    best = std::min(best, Clock::now() - start);
  }
  return 2.0 * size * size * size / std::chrono::duration<double>(best).count();
}

double coarse_rate_of(void (*multiply)(const cpu::MatrixProduct&, float*)) {
  const double rate = rate_of(multiply, std::chrono::milliseconds(50));
  const double usual = ProcessorSpeed().float32;
  return usual * std::exp2(std::round(2 * std::log2(rate / usual)) / 2);
}

}  // namespace

ProcessorSpeed ProcessorSpeed::measured(bool with_bfloat16) {
  return {.float32 = coarse_rate_of(cpu::kernels().multiply_matrices),
          .bfloat16 = with_bfloat16 ? coarse_rate_of(cpu::multiply_in_bfloat16) : 0};
}

// Instructions that do twice the work in a cycle are far above the margin, and those that do no more are far
// below.
bool processor_favours_bfloat16() {
  constexpr std::chrono::milliseconds time(10);
  constexpr double margin = 1.2;
  static const bool is_faster =
      processor_has_bfloat16() &&
      rate_of(cpu::multiply_in_bfloat16, time) > margin * rate_of(cpu::kernels().multiply_matrices, time);
  return is_faster;
}

}  // namespace verto::pipeline
