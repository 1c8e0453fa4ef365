#include "saved_text.h"

namespace verto::testing {
namespace {

TextPairs dog_pair() {
  return {{"A dog runs.", "Ein Hund rennt."}};
}

TEST(Table, KnowsHeadersByLanguageOrRole) {
  for (const std::string header :
       {"de\ten", "DE-at\ten_US", "German\tEnglish", "Deutsch\tEnglisch", "deu_Latn\teng_Latn",
        "text_de\ttext_en", "Target\tSource", "Translation\tText", "targetText\tsourceText",
        "German (Austria)\tSource text (en)"}) {
    EXPECT_EQ(pairs_in("a.tsv", header + "\nEin Hund rennt.\tA dog runs.\n", languages("en", "de")),
              dog_pair())
        << header;
  }
}

TEST(Table, TwoTextColumnsNeedNoKeys) {
  EXPECT_EQ(pairs_in("a.tsv", "en\tde\nA dog runs.\tEin Hund rennt.\n"), dog_pair());
  EXPECT_EQ(pairs_in("a.csv", "1,A dog runs.,Ein Hund rennt.,0.5\n"), dog_pair());
  EXPECT_EQ(pairs_in("a.csv", "id,en,de\n1,A dog runs.,Ein Hund rennt.\nid,en,de\n"), dog_pair());
}

TEST(Table, WordsThatLookLikeLabelsStayPairs) {
  const TextPairs terms{{"German", "Deutsch"}, {"Hi", "Hallo"}, {"it", "es"}, {"source", "Quelle"}};
  const std::string table = "German,Deutsch\nHi,Hallo\nit,es\nsource,Quelle\n";
  EXPECT_EQ(pairs_in("a.csv", table), terms);
  EXPECT_EQ(pairs_in("a.csv", table, languages("en", "de")), terms);
}

TEST(Table, AsksAboutADoubtfulHeader) {
  const std::string table = "links\trechts\nA b c.\tD e f.\nG h i.\tJ k l.\nM n o.\tP q r.\n";
  EXPECT_TRUE(
      refuses([&] { pairs_in("a.tsv", table); }, "ambiguous-header", {"a.tsv:1", "data.train[0].header"}));
  EXPECT_EQ(pairs_in("a.tsv", table, {}, {.header = true}).size(), 3);
  EXPECT_EQ(pairs_in("a.tsv", table, {}, {.header = false}).size(), 4);
  EXPECT_EQ(pairs_in("a.tsv", table, {}, {.source_column = "RECHTS"}).front(),
            (TextPairs::value_type{"D e f.", "A b c."}));
}

TEST(Table, RefusesColumnsThatAreNotSettled) {
  const std::string table = "en-US\ten-GB\tde\nA dog runs.\tA hound runs.\tEin Hund rennt.\n";
  const auto is_refused = [&](const DataOptions& data, const CorpusOptions& corpus, std::string_view cause) {
    return refuses([&] { pairs_in("a.tsv", table, data, corpus); }, "ambiguous-columns",
                   {cause, R"("en-US", "en-GB", "de")", "data.train[0].source_column"});
  };
  EXPECT_TRUE(is_refused({}, {}, "nothing tells"));
  EXPECT_TRUE(is_refused(languages("en", "de"), {}, "more than one"));
  EXPECT_TRUE(is_refused(languages("de", "de"), {}, "the same column"));
  EXPECT_TRUE(is_refused({}, {.source_column = "fr"}, "no column \"fr\""));
  EXPECT_EQ(pairs_in("a.tsv", table, languages("en-us", "de")), dog_pair());
  EXPECT_EQ(pairs_in("a.tsv", table, {}, {.source_column = "1", .target_column = "3"}), dog_pair());
  EXPECT_TRUE(refuses([] { pairs_in("a.tsv", "en\tfr\nA dog.\tUn chien.\n", languages("en", "de")); },
                      "ambiguous-columns", {"no column matches the target language"}));
}

TEST(Table, QuotationMarksInPlainTsvAreText) {
  const std::vector<TextPairs> tables{
      {{"\"He said", "\"Er sagte"}, {"so.\"", "es.\""}},
      {{"\"He said", "Er sagte"}, {"so.\"", "es."}},
      {{"\"He said", "Er sagte\""}, {"so.", "es."}},
      {{"Go.", "Geh."}, {"\"Yes.\"", "\"Ja.\""}},
      {{"Go, now.", "Geh."}, {"\"Yes, sir.\"", "\"Ja, Herr.\""}},
      {{"\"Yes,\" he said.", "\"Ja\""}},
  };
  for (const TextPairs& pairs : tables) {
    std::string table;
    for (const auto& [source, target] : pairs) table.append(source).append("\t").append(target).append("\n");
    EXPECT_EQ(pairs_in("a.tsv", table), pairs);
  }
}

TEST(Table, QuotationMarksFromASpreadsheetAreSyntax) {
  const std::string table = "Go.\tGeh.\n\"Yes, sir.\"\tJawohl.\n";
  EXPECT_EQ(pairs_in("a.tsv", table).back().first, "Yes, sir.");
  EXPECT_EQ(pairs_in("a.tsv", table, {}, {.quoted = false}).back().first, "\"Yes, sir.\"");
  EXPECT_EQ(pairs_in("a.tsv", "\"A dog runs.\"\t\"Ein Hund rennt.\"\n"), dog_pair());
  EXPECT_EQ(pairs_in("a.tsv", "\"a\tb\"\tc\n"), (TextPairs{{"a\tb", "c"}}));
}

TEST(Table, RefusesRowsThatWouldBeMisread) {
  EXPECT_TRUE(refuses([] { pairs_in("a.csv", "en,de\nGo.,Geh.\nYes, sir.,Ja.\n"); }, "malformed-table",
                      {"a.csv:3", "3 cells"}));
  EXPECT_TRUE(
      refuses([] { pairs_in("a.csv", "a,b\nc,\"cut sho"); }, "malformed-table", {"a.csv:2", "not closed"}));
  EXPECT_TRUE(refuses([] { pairs_in("a.csv", "a,b\n\"c\" d,e\n"); }, "malformed-table", {"quoted"}));
  EXPECT_TRUE(
      refuses([] { pairs_in("a.tsv", "a;b\nc;d\n"); }, "malformed-table", {"one column", "separator"}));
  EXPECT_TRUE(refuses([] { pairs_in("a.tsv", std::string(20'000, '\t')); }, "malformed-table", {"16,384"}));
  const std::string doubtful = "Yes, sir.;Ja.\nNo, sir.;Nein.\n";
  EXPECT_TRUE(refuses([&] { pairs_in("a.csv", doubtful); }, "ambiguous-separator"));
  EXPECT_EQ(pairs_in("a.csv", doubtful, {}, {.separator = Separator::semicolon}).back().second, "Nein.");
}

TEST(Table, PairsKnowTheLineWhereTheirRowStarts) {
  Scratch folder;
  const CorpusOptions corpus{
      .path = folder.write("a.csv", "Title\n\nen,de,note\n\"a\nb\",c,\xff\n,,\nd\xff,e\n")};
  const auto reader = open_corpus(corpus, languages("en", "de"), "data.valid", {});
  EXPECT_EQ(reader->next()->not_a_pair, DropReason::heading);
  const TextPair first = *reader->next();
  EXPECT_EQ(first.line, 4);
  EXPECT_TRUE(first.source_is_valid && first.target_is_valid);
  const TextPair second = *reader->next();
  EXPECT_EQ(second.line, 7);
  EXPECT_FALSE(second.source_is_valid);
  EXPECT_EQ(reader->fraction_read(), 1.0);
}

}  // namespace
}  // namespace verto::testing
