#include <nlohmann/json.hpp>

#include "common/document.h"
#include "common/letter_case.h"
#include "support/runs.h"
#include "system/translate_fixture.h"

namespace verto::testing {
namespace {

class FrontEndTest : public ModelCommandTest {
 protected:
  void edit_model(const Json& changes) {
    Json stored = Json::parse(folder_.read("model/model.json"));
    stored.merge_patch(changes);
    folder_.write("model/model.json", stored.dump());
  }

  Lines translations(const Lines& lines, const Lines& flags = {}) const {
    const Outcome outcome = translate(join_lines(lines), flags);
    EXPECT_TRUE(outcome.succeeded());
    return split_lines(outcome.out);
  }
};

TEST_F(FrontEndTest, TranslatesSentenceBySentence) {
  write_random_model(folder_ / "model");
  const Lines alone =
      translations({"Dog sees cat.", "Child finds bread!", "Tree here?"}, {"--max-length", "6"});
  EXPECT_EQ(translations({"Dog sees cat. Child finds bread! Tree here?"}, {"--max-length", "6"}),
            Lines{alone[0] + " " + alone[1] + " " + alone[2]});
}

TEST_F(FrontEndTest, KeepsAListsMarkersAndAnAddressAfterASentence) {
  write_terse_model();
  EXPECT_EQ(translations({"2. Dog sees.", "II. Dog sees. III. Cat finds.", "(a) dog", "• dog", "2 dogs",
                          "Dog sees. www.example.com"}),
            (Lines{"2. Hund", "II. Hund III. Hund", "(a) Hund", "• Hund", "Hund", "Hund www.example.com"}));
}

TEST_F(FrontEndTest, FollowsTheModelsOwnChoiceOfSplitting) {
  write_terse_model();
  const Lines line{"dog sees. cat finds."};
  EXPECT_EQ(translations(line), Lines{"Hund Hund"});
  edit_model({{"training", {{"multi_sentence_share", 0.5}}}});
  EXPECT_EQ(translations(line), Lines{"Hund"});
  edit_model({{"translate", {{"split", "always"}}}});
  EXPECT_EQ(translations(line), Lines{"Hund Hund"});
  EXPECT_EQ(translations(line, {"--split", "never"}), Lines{"Hund"});
}

TEST_F(FrontEndTest, TrainingStoresItsHabitsWithTheModel) {
  write_tiny_run(folder_);
  ParallelText text = toy_corpus(200);
  for (std::size_t line = 0; line < 200; line += 2) text.source[line] += " esim. Tree. Then cat";
  for (std::size_t line = 1; line < 200; line += 2) text.source[line] += " Tree";
  folder_.write_lines("train.en", text.source);
  ASSERT_TRUE(run_on_config(folder_, "train", {"translate.split=never"}).succeeded());
  const Json stored = Json::parse(folder_.read("run/model/model.json"));
  EXPECT_EQ(stored["translate"]["split"], "never");
  EXPECT_EQ(stored["training"]["abbreviations"], Json({"esim"}));
  EXPECT_EQ(stored["training"]["multi_sentence_share"], 0.5);
  EXPECT_EQ(stored["tokenizers"]["joint"]["normalization"], "nfc");
}

TEST_F(FrontEndTest, CutsNoAbbreviation) {
  write_terse_model();
  edit_model({{"training", {{"longest_source", 100}}}});
  const Lines lines{"Dr. Smith walks.", "In St. Louis.",   "A U.S. Army dog.", "Use e.g. Photoshop.",
                    "1. Open it.",      "John F. Kennedy", "Acme Inc. Europe"};
  Lines expected(lines.size(), "Hund");
  expected[4] = "1. Hund";
  EXPECT_EQ(translations(lines), expected);
  edit_model({{"source_language", "de"}});
  EXPECT_EQ(translations({"Am 3. Mai kam z. B. Hr. Meier."}), Lines{"Hund"});
  edit_model({{"source_language", "fr"}});
  EXPECT_EQ(translations({"M. Dupont, p. ex. Paul."}), Lines{"Hund"});
}

TEST_F(FrontEndTest, CopiesWhatHasNothingToTranslateAndKeepsSpacing) {
  write_terse_model();
  const Lines wordless{"42", " 12.50 ", "---", "©", "https://example.com", "%s", "😀", "\u200b", "1\t2"};
  EXPECT_EQ(translations(wordless), wordless);
  EXPECT_EQ(translations({"dog: ", "    dog.", "dog.\tcat.\t\t42", "Dog.  Cat. 😀"}),
            (Lines{"Hund ", "    Hund", "Hund\tHund\t\t42", "Hund  Hund 😀"}));
}

TEST_F(FrontEndTest, EveryCommandReadsTextInOneNormalization) {
  write_random_model(folder_ / "model");
  const Lines spellings{"dog sees grün", "\u200ed\u00adog\u00a0sees \u200bgru\u0308n\u200f"};
  const Lines translated = translations(spellings);
  EXPECT_EQ(translated[0], translated[1]);
  const Lines pieces =
      split_lines(run_verto(folder_, {"tokenize", "--model", "model"}, join_lines(spellings)).out);
  EXPECT_EQ(pieces, Lines(2, "▁dog ▁sees ▁grün"));
  folder_.write_lines("source", spellings);
  folder_.write_lines("target", {"grün", "gru\u0308\u00adn"});
  const Lines scores =
      split_lines(Process(launch("score", {"--source", "source", "--target", "target"})).wait().out);
  EXPECT_EQ(scores.at(0), scores.at(1));
}

TEST_F(FrontEndTest, ReadsHeadingsInOrdinaryCaseAndGivesCapitalsForCapitals) {
  write_random_model(folder_ / "model");
  const Lines found =
      translations({"dog sees small cat", "Dog Sees Small Cat", "DOG SEES SMALL CAT"}, {"--max-length", "6"});
  EXPECT_EQ(found[1], found[0]);
  EXPECT_EQ(lower_case(found[2]), lower_case(found[0]));
  write_constant_model(folder_ / "model", {{"</s>", 20}, {"▁groß", 10}});
  EXPECT_EQ(translations({"LARGE DOG", "Large Dog", "LARGE DOG. Small cat."}),
            (Lines{"GROẞ", "groß", "GROẞ groß"}));
}

TEST_F(FrontEndTest, NoLineDependsOnItsNeighboursOrEndsTheJob) {
  write_terse_model();
  edit_model({{"training", {{"longest_source", 100}}}});
  for (const std::string first : {"Signal ▁▂▃ bars", "Mail john@@ example now.", "%PDF-1.7 is a format."}) {
    EXPECT_EQ(translations({first}, {"--no-protect"}), Lines{"Hund"});
    folder_.write_lines("in", {first, "dog"});
    EXPECT_EQ(translations({}, {"-i", "in", "--no-protect"}), Lines(2, "Hund"));
  }
  const std::string overlong((1 << 20) + 1, 'a');
  const Outcome outcome = translate(join_lines({"dog", overlong, "cat"}), {"-o", "out"});
  EXPECT_TRUE(outcome.refused("line-too-long", {"standard input:2"}));
  EXPECT_TRUE(folder_.read("out") == join_lines({"Hund", overlong, "Hund"}));
}

TEST_F(FrontEndTest, TakesAFloodOfCombiningMarks) {
  write_terse_model();
  std::string marks;
  for (int pair = 0; pair < 75'000; ++pair) marks += "\u0301\u0323";
  EXPECT_EQ(translations({marks, "dog" + marks}, {"--beam", "1"}).at(1).substr(0, 4), "Hund");
}

TEST_F(FrontEndTest, ATagAtTheStartOfALineHoldsForAllItsSentences) {
  write_tiny_run(folder_);
  ASSERT_TRUE(run_on_config(folder_, "train",
                            {"data.train=[{source: train.en, target: train.de, tag: de}, {source: train.en, "
                             "target: train.de, tag: fr}]",
                             "data.valid.tag=de"})
                  .succeeded());
  std::filesystem::rename(folder_ / "run/model", folder_ / "model");
  const std::string line = "Dog sees cat. Child finds bread.";
  const Lines german = translations({line}, {"--tag", "de", "--format", "jsonl"});
  const Lines french = translations({line}, {"--tag", "fr", "--format", "jsonl"});
  EXPECT_NE(german, french);
  EXPECT_EQ(translations({">>de<< " + line, "<2fr> " + line}, {"--format", "jsonl"}),
            (Lines{german[0], french[0]}));
  const Outcome unknown = translate(">>es<< dog\n");
  EXPECT_TRUE(unknown.refused("unknown-tag", {"standard input:1", "de, fr"}));
  EXPECT_EQ(unknown.out, ">>es<< dog\n");
}

TEST_F(FrontEndTest, WritesAndReadsCompressedFiles) {
  write_terse_model();
  for (const auto& [name, signature] : std::map<std::string, std::string>{{"a.gz", "\x1f\x8b"},
                                                                          {"a.bz2", "BZh"},
                                                                          {"a.xz", "\xfd"},
                                                                          {"a.zst", "\x28\xb5"},
                                                                          {"a.zip", "PK"}}) {
    ASSERT_TRUE(translate("dog\n42\n", {"-o", name}).succeeded());
    EXPECT_TRUE(folder_.read(name).starts_with(signature)) << name;
    EXPECT_EQ(translations({}, {"-i", name}), (Lines{"Hund", "42"})) << name;
  }
}

TEST_F(FrontEndTest, RefusesAnArchitectureKeyThatItDoesNotKnow) {
  write_terse_model();
  edit_model({{"architecture", {{"rotary_positions", true}}}});
  EXPECT_TRUE(translate("dog\n").refused("invalid-model", {"architecture.rotary_positions"}));
}

}  // namespace

}  // namespace verto::testing
