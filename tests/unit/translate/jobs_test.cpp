#include "translate/jobs.h"

#include "copying_model.h"
#include "support/assertions.h"
#include "support/scratch.h"
#include "translate/line_windows.h"

namespace verto::testing {
namespace {

class Job : public CopyingModel {
 protected:
  std::vector<Diagnostic> told_;
  TranslateOptions options_{.beam = 1,
                            .on_diagnostic = [this](const Diagnostic& told) { told_.push_back(told); }};
};

TEST_F(Job, NumbersLinesAcrossWindowsAndSummarizesRepeats) {
  options_.allow = {"unfamiliar-input"};
  TranslationJob job(translator_, options_, "in");
  for (int window = 0; window < 20; ++window) {
    EXPECT_EQ(texts_of(job.translate(Lines{"dog", "cat\xff"})), (Lines{"dog", "cat\ufffd"}));
  }
  EXPECT_FALSE(job.finish());
  ASSERT_EQ(told_.size(), 7);
  EXPECT_TRUE(mentions(to_string(told_[6]), {"wrong-encoding", "20 of 40 lines"}));
  EXPECT_TRUE(mentions(to_string(told_[1]), {"invalid-text", "in:4"}));
  EXPECT_TRUE(mentions(to_string(told_[5]), {"invalid-text", "in:40", "20 lines"}));
}

TEST_F(Job, NoticesAnInputThatChangesLanguage) {
  TranslationJob job(translator_, options_, "in");
  job.translate(toy_corpus(320, 3).source);
  EXPECT_TRUE(told_.empty());
  for (const std::string& line : toy_corpus(10, 4).target) job.translate({&line, 1});
  ASSERT_EQ(told_.size(), 1);
  EXPECT_TRUE(mentions(to_string(told_[0]), {"unfamiliar-input", "in:321", "target language (de)"}));
}

TEST_F(Job, RefusesOptionsOutOfRange) {
  EXPECT_TRUE(refuses([&] { TranslationJob(translator_, {.beam = 0}, "in"); }, "bad-value", {"beam"}));
  EXPECT_TRUE(refuses([&] { TranslationJob(translator_, {.length_penalty = NAN}, "in"); }, "bad-value"));
  EXPECT_TRUE(
      refuses([&] { TranslationJob(translator_, {.allow = {"length-cap"}}, "in"); }, "unknown-allow"));
}

TEST(LineWindows, AreBoundedAndLoseNothing) {
  Scratch folder;
  const std::vector<std::string> lines = toy_corpus(10'000).source;
  std::vector<std::string> read;
  for (LineWindows input({folder.write_lines("in", lines)}, "utf-8"); input.advance();) {
    EXPECT_LT(input.window(0).size(), 5000);
    read.insert(read.end(), input.window(0).begin(), input.window(0).end());
  }
  EXPECT_EQ(read, lines);
}

}  // namespace
}  // namespace verto::testing
