#include "model/sequence_template.h"
#include "model/model_folder.h"
#include "support/assertions.h"

namespace verto::testing {

namespace {

Direction flag_names() {
  return {"--source-language", "--target-language", "--tag"};
}

SequenceTemplate ids_for(const ModelInfo& info, const Direction& wanted) {
  return template_for(info, settle_direction(info, wanted, flag_names()), flag_names().tag);
}

TEST(SequenceTemplate, LanguageCodesGoOnTheirOwnSides) {
  const ModelInfo nllb{.marks = {{"eng_Latn", "", {.before_source = {10}}},
                                 {"deu_Latn", "", {.before_source = {11}}},
                                 {"", "eng_Latn", {.before_target = {10}}},
                                 {"", "deu_Latn", {.before_target = {11}}}}};
  EXPECT_EQ(ids_for(nllb, {"en", "de"}), (SequenceTemplate{{10}, {}, {11}}));
  EXPECT_TRUE(refuses([&] { ids_for(nllb, {"en"}); }, "language-needed",
                      {"--target-language", "deu_Latn, eng_Latn"}));
  EXPECT_TRUE(refuses([&] { ids_for(nllb, {"ty", "de"}); }, "unknown-language",
                      {"--source-language", "--add-language"}));
}

TEST(SequenceTemplate, ATaskPrefixBelongsToOnePairOfLanguages) {
  const ModelInfo t5{
      .marks = {{"en", "de", {.before_source = {5, 6}}}, {"en", "fr", {.before_source = {5, 7}}}}};
  EXPECT_EQ(ids_for(t5, {"", "French"}).before_source, (TokenIds{5, 7}));
  EXPECT_TRUE(refuses([&] { ids_for(t5, {"de", "en"}); }, "unknown-language", {"source language en"}));
}

TEST(SequenceTemplate, ATargetLanguageFindsItsTag) {
  const ModelInfo opus{.source_language = "en", .tags = {{"deu", 20}, {"fra", 21}}, .needs_tag = true};
  EXPECT_EQ(ids_for(opus, {"en", "de"}).before_source, TokenIds{20});
  EXPECT_TRUE(refuses([&] { ids_for(opus, {"en", "it"}); }, "unknown-language", {"deu, fra"}));
}

TEST(SequenceTemplate, AModelOfOnePairTakesOnlyItsOwnLanguages) {
  const ModelInfo plain{.source_language = "en", .target_language = "de"};
  EXPECT_EQ(ids_for(plain, {"eng", "de-DE"}), SequenceTemplate());
  EXPECT_TRUE(refuses([&] { ids_for(plain, {"de", "en"}); }, "unknown-language", {"--source-language"}));
}

}  // namespace

}  // namespace verto::testing
