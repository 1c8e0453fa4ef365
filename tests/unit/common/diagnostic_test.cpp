#include "verto/diagnostic.h"

#include <gtest/gtest.h>

#include "common/findings.h"
#include "common/text.h"
#include "support/assertions.h"

namespace verto::testing {
namespace {

TEST(Diagnostic, PrintsBothSidesAlignedAndTheFix) {
  EXPECT_EQ(to_string(Diagnostic::error("a-code", "they differ")
                          .at("here", "one")
                          .at("over there", "two")
                          .fixed_by("choose")),
            "error[a-code]: they differ\n  here         one\n  over there   two\n  fix: choose");
}

TEST(Diagnostic, UsersTextCannotControlTheTerminal) {
  EXPECT_EQ(to_string(Diagnostic::note("a-code", "ä\x1b[2J\xff\n")), R"(note[a-code]: ä\x1b[2J\xff\x0a)");
}

TEST(Findings, SilenceOnlyGuessesAndKeepEachProblemOnce) {
  Findings findings({"misaligned", "vocab-mismatch"});
  findings.add(Diagnostic::error("misaligned", "a guess"));
  EXPECT_FALSE(findings.has_errors());
  for (int time = 0; time < 2; ++time) {
    EXPECT_FALSE(findings.attempt(
        [] { throw Error(Diagnostic::error("vocab-mismatch", "a fact").fixed_by("mend")); }));
  }
  EXPECT_EQ(findings.all().size(), 1);
  EXPECT_TRUE(refuses([&] { findings.throw_if_errors(); }, "vocab-mismatch"));
  EXPECT_TRUE(
      refuses([] { require_guessing_codes({"misalinged"}, "--allow"); }, "unknown-allow", {"misaligned?"}));
}

TEST(Text, FormatsFiguresForPeople) {
  EXPECT_EQ(format_count(625000, "step"), "625,000 steps");
  EXPECT_EQ(format_count(1, "step"), "1 step");
  EXPECT_EQ(format_bytes(1.234e9), "1.2 GB");
  EXPECT_EQ(format_duration(1500), "25 min");
  EXPECT_EQ(format_share(0.16), "16%");
  EXPECT_EQ(format_share(0.9999), "over 99.9%");
  EXPECT_EQ(format_share(0.0001), "under 0.1%");
}

TEST(Text, KnowsInvalidAndBlankText) {
  EXPECT_TRUE(is_valid_utf8("plain ASCII for a while, then größer 好"));
  EXPECT_FALSE(is_valid_utf8("plain ASCII for a while, then gr\xf6\xdf"));
  EXPECT_FALSE(is_valid_utf8("\xed\xa0\x80"));  // a surrogate
  EXPECT_TRUE(is_blank(" \t\u00a0\u3000"));
  EXPECT_FALSE(is_blank(" ."));
}

TEST(Text, SuggestsOnlyWhatIsNear) {
  EXPECT_EQ(nearest("widht", {"heads", "width"}), "width");
  EXPECT_EQ(nearest("optimizer", {"heads", "width"}), std::nullopt);
}

}  // namespace
}  // namespace verto::testing
