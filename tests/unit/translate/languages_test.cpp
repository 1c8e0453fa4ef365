#include <gtest/gtest.h>

#include <map>

#include "common/language.h"
#include "translate/detection/spelling_model.h"

namespace verto::testing {
namespace {

TEST(Languages, GetTheShortestTagsThatTellThemApart) {
  const auto tags_of = [](const std::vector<std::string>& codes) {
    std::string tags;
    for (const Language& language : describe_languages(codes)) tags += language.tag + " ";
    return tags;
  };
  EXPECT_EQ(tags_of({"deu_Latn", "zho_Hans", "zho_Hant", "ace_Arab", "ace_Latn"}),
            "de zh-Hans zh-Hant ace-Arab ace-Latn ");
  EXPECT_EQ(tags_of({"en_XX", "de_DE", "zh_CN"}), "en de zh-Hans ");
  EXPECT_EQ(tags_of({"pt_BR"}), "pt-BR ");
  EXPECT_EQ(tags_of({"formal"}), "formal ");
  EXPECT_EQ(describe_languages({"deu_Latn", "fra_Latn"}).front().name, "German");
}

TEST(SpellingModel, PrefersItsOwnLanguageUnderAnyCode) {
  const std::map<std::string, std::string> texts{{"eng_Latn", "The weather is lovely this morning."},
                                                 {"de_DE", "Das Wetter ist heute Morgen herrlich."},
                                                 {"fr", "Il fait très beau ce matin."},
                                                 {"ru", "Сегодня утром прекрасная погода."},
                                                 {"ja", "今朝はとても天気がいいです。"},
                                                 {"zho_Hans", "今天早上天气很好。"},
                                                 {"is", "Veðrið er yndislegt þennan morguninn."}};
  std::map<std::string, SpellingModel> models;
  for (const auto& [language, text] : texts) models.emplace(language, language);
  for (const auto& [language, text] : texts) {
    const auto best = std::ranges::max_element(models, {}, [&](const auto& model) {
      double sum = 0;
      for (const Word& word : letter_runs(text)) sum += model.second.log_probability(word);
      return sum;
    });
    EXPECT_EQ(best->first, language);
  }
}

}  // namespace
}  // namespace verto::testing
