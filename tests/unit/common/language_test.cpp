#include <gtest/gtest.h>

#include "common/language.h"

namespace verto {

namespace {

using Codes = std::vector<std::string>;

TEST(Language, EachWayOfNamingOneFindsEachFamilysCode) {
  for (const char* wanted : {"de", "DE", "deu", "de-DE", "de_AT", "deu_Latn", "German", "german"}) {
    for (const char* code : {"de", "deu", "de_DE", "deu_Latn"})
      EXPECT_EQ(matching_languages(wanted, {"dan_Latn", code, "nl_XX"}), Codes{code}) << wanted;
  }
  EXPECT_EQ(short_language_code("deu_Latn"), "de");
  EXPECT_EQ(language_name("fr_XX"), "French");
}

TEST(Language, ScriptAndRegionChooseAmongVarieties) {
  const Codes chinese{"zho_Hans", "zho_Hant", "yue_Hant"};
  EXPECT_EQ(matching_languages("zh", chinese), Codes{"zho_Hans"});
  EXPECT_EQ(matching_languages("zh-TW", chinese), Codes{"zho_Hant"});
  EXPECT_EQ(matching_languages("sr-Latn", {"srp_Cyrl"}), Codes());
  EXPECT_EQ(matching_languages("pt-BR", {"pt", "pt_BR", "pt_PT"}), Codes{"pt_BR"});
  EXPECT_EQ(matching_languages("pt", {"pt_BR", "pt_PT"}), (Codes{"pt_BR", "pt_PT"}));
}

TEST(Language, OtherTextMatchesOnlyItself) {
  EXPECT_EQ(matching_languages("formal", {"fo", "formal", "informal"}), Codes{"formal"});
  EXPECT_EQ(matching_languages("", {"en"}), Codes());
  EXPECT_EQ(language_name("bt"), "");
  EXPECT_EQ(short_language_code("source"), "source");
}

}  // namespace

TEST(Language, HasNamesAndCodesThatIcuLacks) {
  const std::vector<std::string> codes{"ben_Beng", "tgl_Latn", "nob_Latn",
                                       "nno_Latn", "pbt_Arab", "quy_Latn"};
  for (const auto& [wanted, code] : {std::pair("Bengali", "ben_Beng"),
                                     {"Tagalog", "tgl_Latn"},
                                     {"Norwegian", "nob_Latn"},
                                     {"ps", "pbt_Arab"},
                                     {"qu", "quy_Latn"}})
    EXPECT_EQ(matching_languages(wanted, codes), std::vector<std::string>{code}) << wanted;
}

}  // namespace verto
