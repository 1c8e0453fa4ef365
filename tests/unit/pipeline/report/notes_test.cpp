#include "pipeline/report/notes.h"

#include <gtest/gtest.h>

#include "support/scratch.h"

namespace verto::testing {
namespace {

Incident skipped_at(std::int64_t step, bool on_resuming = false) {
  return {step, on_resuming,
          Diagnostic::warning("update-skipped", "skipped").at(std::to_string(step), "here")};
}

TEST(RunNotes, SamplesAreSpreadShortenedAndPrintable) {
  std::vector<std::string> lines;
  lines.reserve(80);
  for (int line = 0; line < 80; ++line) lines.push_back(std::to_string(line));
  std::vector<std::string> outputs = lines;
  outputs[0] = "a\x1b\xff";
  outputs[10] = std::string(100'000, 'x');
  const std::vector<SampleTranslation> samples = choose_samples({lines, lines}, outputs);
  ASSERT_EQ(samples.size(), 8);
  EXPECT_EQ(samples[7].source, "70");
  EXPECT_EQ(samples[0].output, "a\\x1b\\xff");
  EXPECT_EQ(samples[1].output, std::string(600, 'x') + "…");
}

TEST(RunNotes, StayBoundedAndKeepTheBestSamples) {
  RunNotes notes;
  notes.add({1, false, Diagnostic::warning("overfitting", "rising")});
  for (int step = 1; step <= 1000; ++step) {
    notes.add({step, {}}, /*best_step=*/3);
    notes.add(skipped_at(step));
  }
  EXPECT_EQ(notes.sample_sets.size(), 30);
  EXPECT_NE(notes.samples_at(3), nullptr);
  EXPECT_NE(notes.samples_at(972), nullptr);
  ASSERT_EQ(notes.incidents.size(), 11);
  EXPECT_EQ(notes.incidents[0].diagnostic.code, "overfitting");
  EXPECT_EQ(notes.incidents[1].step, 991);
}

TEST(RunNotes, ReadBackAndForgetWhatAResumeRepeats) {
  Scratch folder;
  write_notes(folder / "report.json",
              {{{10, {{"a", "b", "c"}}}, {20, {}}},
               {skipped_at(5, true), skipped_at(20), skipped_at(20, true), skipped_at(21)}});
  RunNotes notes = read_notes(folder / "report.json");
  notes.cut_after({.step = 20, .last_validated_step = 10});
  ASSERT_EQ(notes.sample_sets.size(), 1);
  EXPECT_EQ(notes.sample_sets[0].samples.at(0).output, "c");
  ASSERT_EQ(notes.incidents.size(), 2);
  EXPECT_TRUE(notes.incidents[0].on_resuming);
  EXPECT_EQ(to_string(notes.incidents[1].diagnostic), to_string(skipped_at(20).diagnostic));

  folder.flip_byte("report.json", 120);
  EXPECT_TRUE(read_notes(folder / "report.json").sample_sets.empty());
}

}  // namespace
}  // namespace verto::testing
