#include "common/machine.h"
#include "translate_fixture.h"
#include "verto/translator.h"

namespace verto::testing {
namespace {

using TranslatorLibrary = ModelCommandTest;

TEST_F(TranslatorLibrary, AgreesWithTheCommandFromManyThreads) {
  write_random_model(folder_ / "model");
  const Lines lines = toy_corpus(8).source;
  const Translator translator(folder_ / "model", {.threads = 1});
  Lines texts(lines.size());
  parallel_for(lines.size(), 4,
               [&](std::size_t line) { texts[line] = translator.translate(lines[line]).text; });
  EXPECT_EQ(texts, split_lines(translate(join_lines(lines)).out));
  EXPECT_EQ(translator.target_language(), "de");
}

TEST_F(TranslatorLibrary, TranslatesAndScoresWithoutLoadingLibTorch) {
  write_terse_model();
  folder_.write("target", "Hund\n");
  for (Launch command :
       {launch("translate", {"--device", "cpu"}, "dog\n"),
        launch("score", {"--device", "cpu", "--source", "-", "--target", "target"}, "dog\n")}) {
    command.command.insert(command.command.begin(), {"env", "LD_DEBUG=files"});
    const Outcome outcome = Process(command).wait();
    EXPECT_TRUE(outcome.succeeded());
    EXPECT_TRUE(mentions(outcome.err, {"libsentencepiece"}));
    EXPECT_FALSE(mentions(outcome.err, {"torch"}));
  }
}

TEST_F(TranslatorLibrary, ScoresAndReportsThroughItsOptions) {
  write_terse_model();
  const Translator translator(folder_ / "model", {.threads = 1});
  EXPECT_NEAR(translator.score(Lines{"dog"}, Lines{"Hund"}).front().log_probability, -10, 1e-3);
  EXPECT_TRUE(refuses([&] { (void)translator.score(Lines(2), Lines(1)); }, "line-count-mismatch"));

  std::string told;
  const TranslateOptions options{
      .on_diagnostic = [&](const Diagnostic& warning) { told += to_string(warning); }};
  EXPECT_EQ(translator.translate(Lines{"dog\ncat", "dog\xff"}, options).back().text, "Hund");
  EXPECT_TRUE(mentions(told, {"invalid-text", "lines:2"}));
}

}  // namespace
}  // namespace verto::testing
