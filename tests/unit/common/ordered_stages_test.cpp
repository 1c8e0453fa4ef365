#include "common/ordered_stages.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <thread>
#include <vector>

namespace verto::testing {
namespace {

// Squares the numbers below `count`. A stage throws on meeting the item that it is told to fail at.
std::vector<int> squares_in_order(int count, std::size_t slot_count, int threads, int failing_stage = -1) {
  constexpr int failing_item = 57;
  std::vector<int> slots(slot_count);
  std::vector<int> written;
  int next = 0;
  const auto pass = [&](int stage, int item) {
    if (stage == failing_stage && item == failing_item) throw std::runtime_error("failed");
    if (item % 3 == stage) std::this_thread::yield();
  };
  run_pipeline({.read =
                    [&](std::size_t slot) {
                      pass(0, next);
                      slots[slot] = next;
                      return next++ < count;
                    },
                .work =
                    [&](std::size_t slot) {
                      pass(1, slots[slot]);
                      slots[slot] *= slots[slot];
                    },
                .write =
                    [&](std::size_t slot) {
                      pass(2, static_cast<int>(written.size()));
                      written.push_back(slots[slot]);
                    }},
               slot_count, threads);
  return written;
}

TEST(Pipeline, WritesEachItemOnceInOrder) {
  for (const int count : {0, 1, 100}) {
    std::vector<int> expected(count);
    for (int number = 0; number < count; ++number) expected[number] = number * number;
    for (const int threads : {1, 2, 5}) {
      for (const std::size_t slots : {1, 3, 16}) EXPECT_EQ(squares_in_order(count, slots, threads), expected);
    }
  }
}

TEST(Pipeline, AFailureInAnyStageEndsAllThreads) {
  for (const int stage : {0, 1, 2}) EXPECT_THROW(squares_in_order(100, 4, 3, stage), std::runtime_error);
}

}  // namespace
}  // namespace verto::testing
