#include "pipeline/prepare/stats_counter.h"

#include <gtest/gtest.h>

#include "pipeline/prepare/dropped_list.h"
#include "support/sample_model.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

TEST(StatsCounter, CountsByCorpusAndReason) {
  StatsCounter counter(2, {.max_length = 100}, {sample_tokenizer(), sample_tokenizer()});
  const auto judge = [&](std::size_t corpus, std::size_t source, std::size_t target, std::int64_t times = 1) {
    return counter.judge(corpus, {std::string(2 * source, 'a'), "b"},
                         {TokenIds(source, 5), TokenIds(target, 5)}, times);
  };
  for (std::int64_t length = 1; length <= 100; ++length) EXPECT_FALSE(judge(0, length, 12));
  EXPECT_EQ(judge(1, 101, 140, 3), DropReason::too_long);
  EXPECT_EQ(judge(1, 0, 4), DropReason::empty);
  counter.leave_out(0, DropReason::empty, 2);
  counter.leave_out(1, DropReason::held_out, 5);

  const DataStats expected{.corpora = {{100, 5050, 1200, {{"empty", 2}}, 100},
                                       {0, 0, 0, {{"empty", 1}, {"held_out", 5}, {"too_long", 3}}, 140}},
                           .dropped = {{"empty", 3}, {"too_long", 3}},
                           .held_out = 5,
                           .source_lengths = {50, 90, 99, 100},
                           .target_lengths = {12, 12, 12, 12},
                           .source_bytes = 10'100};
  EXPECT_EQ(counter.stats(), expected);
}

TEST(DroppedList, KeepsAnyTextInItsOwnCell) {
  const Scratch folder;
  DroppedList list(folder / "dropped.tsv");
  list.add("a.en", {"tab\there\r\\ grün \xff", "=1+1", 7}, DropReason::invalid_text);
  list.commit();
  EXPECT_EQ(folder.read("dropped.tsv"),
            "file\tline\treason\tsource\ttarget\n"
            "a.en\t7\tinvalid_text\ttab\\x09here\\x0d\\x5c grün \\xff\t\\x3d1+1\n");
}

}  // namespace
}  // namespace verto::testing
