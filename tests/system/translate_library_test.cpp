#include "common/machine.h"
#include "common/text.h"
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

TEST_F(TranslatorLibrary, TakesABracedPairAsTwoLines) {
  write_terse_model();
  const std::vector<Translation> both = Translator(folder_ / "model").translate({"dog", "cat"});
  ASSERT_EQ(both.size(), 2);
  EXPECT_EQ(both[1].text, "Hund");
}

TEST_F(TranslatorLibrary, KeepsLineBreaksIfAskedAndSaysWhichSentenceIsFlagged) {
  write_terse_model();
  const Translator translator(folder_ / "model");
  EXPECT_EQ(translator.translate("dog\r\n\n cat\n", {.keep_line_breaks = true}).text, "Hund\r\n\n Hund\n");
  EXPECT_EQ(translator.translate("\n\n", {.keep_line_breaks = true}).text, "\n\n");
  const Translation both = translator.translate("😀 dog\ncat 4711", {.keep_line_breaks = true});
  ASSERT_FALSE(both.flagged_sentences.empty());
  const FlaggedSentence& last = both.flagged_sentences.back();
  EXPECT_EQ(last.begin, characters_of(both.text.substr(0, both.text.find('\n') + 1)).size());
  EXPECT_EQ(last.end, characters_of(both.text).size());
  EXPECT_FALSE(last.flags.empty());
}

TEST_F(TranslatorLibrary, AStreamDrawsWhatOneCallDoes) {
  write_random_model(folder_ / "model");
  const Translator translator(folder_ / "model");
  const Lines lines(6, "the dog runs");
  const TranslateOptions options{.top_k = 20};
  const std::vector<Translation> together = translator.translate(lines, options);
  TranslationStream stream = translator.stream(options);
  for (const Translation& expected : together)
    EXPECT_EQ(stream.translate(std::span(lines).first(1)).front().text, expected.text);
  EXPECT_NE(together[0].text, together[1].text);
}

TEST_F(TranslatorLibrary, ACancelledFileLeavesNoOutput) {
  write_terse_model();
  const Translator translator(folder_ / "model");
  folder_.write("in.txt", "dog\ncat\n");
  const FileRequest request{folder_ / "in.txt", folder_ / "out.txt"};
  EXPECT_TRUE(refuses([&] { translator.translate_file(request, {.should_stop = [] { return true; }}); },
                      "cancelled"));
  EXPECT_FALSE(std::filesystem::exists(request.output));
  EXPECT_EQ(translator.translate_file(request).lines, 2);
  EXPECT_EQ(folder_.read("out.txt"), "Hund\nHund\n");
  EXPECT_TRUE(refuses([&] { translator.translate_file({request.input, folder_ / "model/model.json"}); },
                      "output-is-input"));
}

TEST_F(TranslatorLibrary, TranslatesADocumentInMemory) {
  write_terse_model();
  const Translator translator(folder_ / "model");
  const TranslatedDocument page = translator.translate_document("<p>dog</p>\n<p>cat</p>", "page.html");
  EXPECT_EQ(page.bytes, "<p>Hund</p>\n<p>Hund</p>");
  EXPECT_EQ(page.passages.at(1).source, "cat");
  EXPECT_EQ(translator.translate_document("dog\r\n\r\ncat", "notes.txt").bytes, "Hund\r\n\r\nHund");
  EXPECT_TRUE(refuses([&] { (void)translator.translate_document("", "a", {.format = "pdf"}); }, "bad-value",
                      {"html"}));
}

TEST_F(TranslatorLibrary, WorksOnInAChildOfFork) {
  write_terse_model();
  const Translator translator(folder_ / "model");
  ASSERT_EQ(translator.translate("dog").text, "Hund");
  EXPECT_EXIT(std::_Exit(translator.translate("dog").text == "Hund" ? 0 : 1), ::testing::ExitedWithCode(0),
              "");
}

}  // namespace
}  // namespace verto::testing
