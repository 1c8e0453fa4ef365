#include "saved_text.h"

namespace verto::testing {
namespace {

std::string tmx_unit(const TextPairs& variants) {
  std::string unit = "<tu>";
  for (const auto& [language, segment] : variants) {
    unit.append("<tuv xml:lang=\"")
        .append(language)
        .append("\"><seg>")
        .append(segment)
        .append("</seg></tuv>");
  }
  return unit + "</tu>\n";
}

std::string tmx_file(const std::string& units, const std::string& source_language = "en") {
  return "<tmx version=\"1.4\"><header srclang=\"" + source_language + "\"></header><body>\n" + units +
         "</body></tmx>\n";
}

TEST(Tmx, KeepsWordsAndDropsFormattingCodes) {
  const std::string unit =
      tmx_unit({{"en", "A <bpt i='1'>&lt;b></bpt>big<ept i='1'>&lt;/b></ept> <ph>{1}</ph> <hi>dog</hi>"},
                {"de", "<![CDATA[</tu> &]]><!-- </tu> --> &#228;&amp;"}});
  const std::string prolog = "<?xml version='1.0'?><!DOCTYPE tmx SYSTEM 'tmx14.dtd'><!-- <tu> -->";
  EXPECT_EQ(pairs_in("a.tmx", prolog + tmx_file("<tu/>" + unit)),
            (TextPairs{{"A big {1} dog", "</tu> & ä&"}}));
}

TEST(Tmx, WritesOutWhatACodeStandsFor) {
  for (const auto& [segment, text] :
       TextPairs{{"a<ph type='lb'/>b<ph>\\tab </ph>c<it pos='begin'>&lt;p></it>d", "a b c d"},
                 {"T<ph>\\'fc</ph>r <ph x='2'/>.", "Tür {2}."},
                 {"a<ph>&lt;img src='x'/></ph>b<ph type='index'/>", "ab"},
                 {"a <ph>&lt;var n='x'/></ph>,", "a <var n='x'/>,"},
                 {"a<ph>&lt;w:r><sub>A note.</sub></ph>", "a<w:r>"}}) {
    EXPECT_EQ(pairs_in("a.tmx", tmx_file(tmx_unit({{"en", segment}, {"de", "b"}}))),
              (TextPairs{{text, "b"}}));
  }
}

TEST(Tmx, HonoursTheDeclaredEncoding) {
  const std::string body = tmx_file(tmx_unit({{"en", "big"}, {"de", "groß"}}));
  const TextPairs pairs{{"big", "groß"}};
  EXPECT_EQ(pairs_in("a.tmx", encoded("<?xml version='1.0' encoding='ISO-8859-1'?>" + body, "latin1")),
            pairs);
  const std::string wide = "<?xml version='1.0' encoding='UTF-16'?>" + body;
  EXPECT_EQ(pairs_in("a.tmx", encoded(wide, "utf-16")), pairs);
  EXPECT_EQ(pairs_in("a.tmx", wide), pairs);
  const std::string untrue = encoded("<?xml version='1.0' encoding='UTF-8'?>" + body, "latin1");
  EXPECT_EQ(pairs_in("a.tmx", untrue, {}, {.encoding = "latin1"}), pairs);
}

TEST(Tmx, MatchesLanguagesUnitByUnit) {
  std::string units;
  for (int i = 0; i < 300; ++i) units += tmx_unit({{"en", "dog"}, {"fr", "chien"}});
  units +=
      tmx_unit({{"EN-US", "color"}, {"de", "Farbe"}}) + tmx_unit({{"de-AT", "Jänner"}, {"en-GB", "January"}});
  units += tmx_unit({{"en", "untranslated"}});
  EXPECT_EQ(pairs_in("a.tmx", tmx_file(units), languages("en", "de")),
            (TextPairs{{"color", "Farbe"}, {"January", "Jänner"}, {"untranslated", ""}}));
  EXPECT_TRUE(refuses([&] { pairs_in("a.tmx", tmx_file(units), languages("en", "es")); }, "ambiguous-columns",
                      {"\"fr\"", "\"de-AT\""}));
}

TEST(Tmx, RefusesLanguagesThatAreNotSettled) {
  const std::string two = tmx_unit({{"en", "dog"}, {"de", "Hund"}});
  EXPECT_EQ(pairs_in("a.tmx", tmx_file(two), languages("", "en")), (TextPairs{{"Hund", "dog"}}));
  EXPECT_TRUE(refuses([&] { pairs_in("a.tmx", tmx_file(two, "*all*")); }, "ambiguous-columns"));
  const std::string three = tmx_file(tmx_unit({{"en", "bus"}, {"pt-BR", "ônibus"}, {"pt-PT", "autocarro"}}));
  EXPECT_TRUE(
      refuses([&] { pairs_in("a.tmx", three); }, "ambiguous-columns", {"pt-BR", "data.target_language"}));
  EXPECT_TRUE(
      refuses([&] { pairs_in("a.tmx", three, languages("en", "pt")); }, "ambiguous-columns", {"pt-PT"}));
  EXPECT_EQ(pairs_in("a.tmx", three, languages("en", "pt_PT")), (TextPairs{{"bus", "autocarro"}}));
}

TEST(Tmx, RefusesBrokenAndOversizedFiles) {
  const auto is_refused = [](const std::string& file, std::string_view cause) {
    return refuses([&] { pairs_in("a.tmx", file); }, "malformed-tmx", {cause});
  };
  const auto with_segment = [](const std::string& text) {
    return tmx_file(tmx_unit({{"en", text}, {"de", "b"}}));
  };
  const std::string sound = with_segment("a");
  for (std::size_t size = 0; size + 1 < sound.size(); ++size)
    EXPECT_TRUE(is_refused(sound.substr(0, size), "a.tmx"));
  EXPECT_TRUE(is_refused(with_segment("<b>a"), "a.tmx:2"));
  EXPECT_TRUE(is_refused("<xliff></xliff>", "xliff"));
  EXPECT_TRUE(is_refused("<!DOCTYPE tmx [<!ENTITY e SYSTEM 'other.txt'>]>" + with_segment("&e;"), "entit"));
  EXPECT_TRUE(is_refused(with_segment(std::string(2 << 20, 'a')), "limit"));
  const std::string levels(1000, '.');
  EXPECT_TRUE(
      is_refused(with_segment(replaced(levels, ".", "<hi>") + replaced(levels, ".", "</hi>")), "nested"));
}

}  // namespace
}  // namespace verto::testing
