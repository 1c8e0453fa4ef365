#include <array>

#include "common/random.h"
#include "saved_text.h"

namespace verto::testing {
namespace {

// Sentences full of what each form must escape.
TextPairs awkward_pairs(Random& random) {
  static constexpr auto words =
      std::to_array<std::string_view>({"Haus", "tree", "groß", "上海", "😀", "one,", "two;", "\"said\"",
                                       "\"open", "shut\"", "<b>", "&amp;", "a\\b", "it's"});
  const auto sentence = [&] {
    std::string text;
    for (std::uint64_t left = 3 + random.below(6); left > 0; --left) {
      text.append(text.empty() ? "" : " ").append(words[random.below(words.size())]);
    }
    return text;
  };
  TextPairs pairs(20 + random.below(300));
  for (auto& pair : pairs) pair = {sentence(), sentence()};
  return pairs;
}

using Escape = std::string (*)(const std::string&);

std::string as_is(const std::string& text) {
  return text;
}
std::string always_quoted(const std::string& text) {
  return '"' + replaced(text, "\"", "\"\"") + '"';
}
std::string quoted_at_need(const std::string& text) {
  return text.find_first_of("\",;") == std::string::npos ? text : always_quoted(text);
}
std::string quoted_and_wrapped(const std::string& text) {
  return always_quoted(replaced(text, " ", "\n"));
}
std::string json_escaped(const std::string& text) {
  return replaced(replaced(replaced(text, "\\", "\\\\"), "\"", "\\\""), "😀", "\\ud83d\\ude00");
}
std::string xml_escaped(const std::string& text) {
  return replaced(replaced(replaced(text, "&", "&amp;"), "<", "&lt;"), " tree", "\n    tree");
}

struct Form {
  const char* name;
  const char* start;
  const char* record;  // $ is the source and # the target
  Escape escape;
  const char* end = "";

  [[nodiscard]] std::string write(const TextPairs& pairs) const {
    std::string text = start;
    for (const auto& [source, target] : pairs) {
      text += replaced(replaced(record, "$", escape(source)), "#", escape(target));
    }
    return text + end;
  }
};

constexpr auto all_forms = std::to_array<Form>({
    {"a.tsv", "", "$\t#\n", as_is},
    {"a.tsv", "", "$\t#\n", quoted_at_need},
    {"a.TSV", "My corpus\t\t\n\t\t\nID\tDE\tEN\n", "7\t#\t$\n\n", always_quoted},
    {"a.txt", "Source\tTarget\n", "$\t#\t\n", quoted_and_wrapped},
    {"a.csv", "", "$,#\n", quoted_at_need},
    {"a.csv", "Exported by:;Ann\nEnglish;Deutsch;Note\n", "$;#;fine\n", quoted_at_need},
    {"a.csv", "sep=|\nen-US|de-DE\n", "$ | #\n", quoted_and_wrapped},
    {"a.jsonl", "", "{\"id\": \"1\", \"translation\": {\"de\": \"#\", \"en\": \"$\"}}\n", json_escaped},
    {"a.jsonl", "\n", "{\"tags\": [{\"src\": \"x\"}], \"tgt\": \"#\", \"src\": \"$\"}\n", json_escaped},
    {"a.tmx", "<tmx><header srclang='en'/><body>",
     "<tu><tuv xml:lang='DE-de'><seg>#</seg></tuv><tuv xml:lang='en-GB'><seg>$</seg></tuv></tu>", xml_escaped,
     "</body></tmx>\n"},
});

std::string saved_some_way(std::string text, Random& random) {
  if (random.below(2) == 0) text.pop_back();
  if (random.below(2) == 0) text = replaced(text, "\n", "\r\n");
  constexpr std::array encodings{"utf-8", "utf-16le", "utf-16be"};
  if (random.below(2) == 0) text = encoded("\ufeff" + text, encodings[random.below(encodings.size())]);
  return random.below(2) == 0 ? gzipped(text) : text;
}

TEST(CorpusForms, TheSamePairsReadTheSameInEveryForm) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const TextPairs pairs = awkward_pairs(random);
    for (const Form& form : all_forms) {
      const std::string bytes = saved_some_way(form.write(pairs), random);
      EXPECT_TRUE(pairs_in(form.name, bytes, languages("en", "de")) == pairs) << seed << form.record;
    }
    Scratch folder;
    const CorpusOptions two_files{
        .source = folder.write("a.en", saved_some_way(Form{"", "", " $\n", as_is}.write(pairs), random)),
        .target = folder.write("a.de", saved_some_way(Form{"", "", "#\t\n", as_is}.write(pairs), random))};
    EXPECT_TRUE(read_pairs(two_files) == pairs) << seed;
  }
}

TEST(CorpusForms, TheExtensionOrTheKeyGivesTheForm) {
  const TextPairs one{{"a b", "c d"}};
  EXPECT_EQ(pairs_in("a.csv.GZ", gzipped("a b,c d\n")), one);
  EXPECT_EQ(pairs_in("a.dat", "a b,c d\n", {}, {.format = CorpusFormat::csv}), one);
  EXPECT_TRUE(refuses([] { pairs_in("a.dat", "a,b\n"); }, "unknown-format", {"data.train[0].format"}));
  EXPECT_TRUE(refuses([] { pairs_in("a.ods", "PK\x03\x04"); }, "not-text"));
}

TEST(TwoFiles, OnlyBlankLinesMayBeLeftOver) {
  Scratch folder;
  CorpusOptions corpus{.source = folder.write("a.en", "a\nb"), .target = folder.write("a.de", "c\nd\n\n \n")};
  EXPECT_EQ(read_pairs(corpus), (TextPairs{{"a", "c"}, {"b", "d"}}));
  corpus.target = folder.write("b.de", "c\nd\n\ne\n");
  EXPECT_TRUE(refuses([&] { read_pairs(corpus); }, "line-count-mismatch", {"2 lines", "4 lines", "b.de:3"}));
}

TEST(TwoFiles, UnmarkedUtf16IsNamedAsTheCauseOfUnevenCounts) {
  Scratch folder;
  const CorpusOptions corpus{.source = folder.write("a.en", "a\nb\n"),
                             .target = folder.write("a.de", std::string("c\0\n\0d\0\n\0", 8))};
  EXPECT_TRUE(refuses([&] { read_pairs(corpus); }, "wrong-encoding", {"a.de", "utf-16le"}));
}

TEST(JsonLines, ChoosesFieldsOrListsThem) {
  const std::string record = R"({"translation": {"de": "Hund", "en": "dog", "fr": "chien"}})";
  EXPECT_EQ(pairs_in("a.jsonl", record, languages("fr", "en")), (TextPairs{{"chien", "dog"}}));
  EXPECT_EQ(pairs_in("a.jsonl", record, {}, {.source_column = "translation.de", .target_column = "fr"}),
            (TextPairs{{"Hund", "chien"}}));
  EXPECT_TRUE(refuses([&] { pairs_in("a.jsonl", record); }, "ambiguous-columns",
                      {"translation.fr", "source_column"}));
  EXPECT_TRUE(refuses([] { pairs_in("a.jsonl", R"({"de": "Hund", "en": "dog"})"); }, "ambiguous-columns"));
}

TEST(JsonLines, BadTextSpoilsAPairAndBadSyntaxTheFile) {
  Scratch folder;
  const CorpusOptions corpus{.path = folder.write("a.jsonl",
                                                  "{\"src\": \"caf\xe9\", \"tgt\": \"b\"}\n"
                                                  "{\"src\": \"\\ud83d\", \"tgt\": \"b\"}\n"
                                                  "{\"src\": \"a\\nb\", \"tgt\": null}\n")};
  const auto reader = open_corpus(corpus, {}, "data.valid", {});
  EXPECT_FALSE(reader->next()->source_is_valid);
  EXPECT_FALSE(reader->next()->source_is_valid);
  const TextPair last = *reader->next();
  EXPECT_EQ(last.source, "a b");
  EXPECT_EQ(last.target, "");

  EXPECT_TRUE(refuses([] { pairs_in("a.jsonl", "{}\n{\"src\": \"a"); }, "malformed-json", {"a.jsonl:2"}));
  EXPECT_TRUE(refuses([] { pairs_in("a.json", "[{\"src\": \"a\"}]"); }, "malformed-json", {"jq"}));
  const std::string deep = "{\"a\":" + std::string(100'000, '[') + std::string(100'000, ']') + "}";
  EXPECT_TRUE(refuses([&] { pairs_in("a.jsonl", deep); }, "malformed-json", {"64 levels"}));
}

}  // namespace
}  // namespace verto::testing
