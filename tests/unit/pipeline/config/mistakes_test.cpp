#include <fmt/format.h>

#include "common/random.h"
#include "loading.h"
#include "pipeline/config/yaml_tree.h"

namespace verto::testing {
namespace {

// The given lines start at line 3.
Loaded with_lines(const std::string& lines) {
  return Loaded(std::string(required_keys) + lines);
}

Loaded with_corpus(const std::string& corpus) {
  return Loaded("run_dir: r\ndata:\n  train: " + corpus + "\n");
}

TEST(ConfigKeys, MisspeltGetTheNearest) {
  EXPECT_TRUE(
      with_lines("train:\n  lerning_rate: 1e-3\n").only("unknown-key", {"c.yaml:4:3", "learning_rate?"}));
  EXPECT_TRUE(with_lines("Model: {width: 64}\n").only("unknown-key", {"c.yaml:3:1", "did you mean model?"}));
  EXPECT_TRUE(with_corpus("{souce: a, target: b}").only("unknown-key", {"c.yaml:3:11", "source?"}));
  EXPECT_TRUE(with_lines("train: {dropuot: 0.1}\n").only("unknown-key", {"dropout, under model?"}));
  EXPECT_TRUE(Loaded("run-dir: r\ndata: {train: a}\n").only("unknown-key", {"run_dir?"}));
  EXPECT_TRUE(with_lines("translate: {zzzzzzzz: 1}\n").only("unknown-key", {"beam, length_penalty"}));
}

TEST(ConfigKeys, InTheWrongSectionAreSentToTheirOwn) {
  EXPECT_TRUE(with_lines("train:\n  dropout: 0.1\n").only("unknown-key", {"c.yaml:4:3", "under model"}));
  EXPECT_TRUE(with_lines("train: {seed: 2}\n").only("unknown-key", {"at the top level"}));
  EXPECT_TRUE(with_lines("repeat: 2\n").only("unknown-key", {"within a corpus"}));
  EXPECT_TRUE(with_lines("model.width: 64\n").only("unknown-key", {"write width", "under model"}));
}

TEST(ConfigKeys, OfOtherToolkitsAreTranslated) {
  EXPECT_TRUE(with_lines("train: {batch_size: 64}\n").only("unknown-key", {"train.batch_tokens"}));
  EXPECT_TRUE(with_lines("train_steps: 64\n").only("unknown-key", {"train.max_steps"}));
  EXPECT_TRUE(with_lines("model: {dim-emb: 64}\n").only("unknown-key", {"model.width"}));
}

TEST(ConfigKeys, GivenTwiceShowBothPlaces) {
  EXPECT_TRUE(with_lines("model:\n  width: 64\n  width: 64\n")
                  .only("duplicate-key", {"model.width", "c.yaml:4:3", "c.yaml:5:3"}));
  EXPECT_TRUE(with_lines("model: {width: 64}\nmodel: {heads: 2}\n").only("duplicate-key", {"join the two"}));
}

TEST(ConfigKeys, ThatAreRequiredAreAskedFor) {
  for (const char* empty : {"", "\n\n", "# nothing\n", "---\n", "data:\n", "data: {train: []}"}) {
    EXPECT_EQ(Loaded(empty).codes, (std::vector<std::string>{"missing-key", "missing-key"})) << empty;
  }
}

TEST(ConfigMistakes, OfTypeAndRangeSayWhatIsExpected) {
  EXPECT_TRUE(with_lines("model:\n  dropout: 1.5\n").only("bad-value", {"c.yaml:4:12", "from 0 to 0.9"}));
  EXPECT_TRUE(with_lines("model: {width: 2.5}\n").only("bad-value", {"a whole number"}));
  EXPECT_TRUE(with_lines("model: {width: 99999999999999999999}\n").only("bad-value"));
  EXPECT_TRUE(with_lines("train: {epochs: .nan}\n").only("bad-value"));
  EXPECT_TRUE(with_lines("model: {norm: psot}\n").only("bad-value", {"pre or post", "did you mean post?"}));
  EXPECT_TRUE(with_lines("model: {width: [1, 2]}\n").only("bad-value", {"a single value", "is a list"}));
  EXPECT_TRUE(with_lines("model: base\n").only("bad-value", {"preset: small"}));
  EXPECT_TRUE(with_lines("train:\n  - epochs: 1\n").only("bad-value", {"no dash"}));
  EXPECT_TRUE(Loaded(required_keys, {"data.test=[v.en, v.de]"}).only("bad-value", {"{source: FILE"}));
}

TEST(ConfigMistakes, OfTypingNameTheirCause) {
  EXPECT_TRUE(with_lines("model:\n  dropout: 0,3\n").only("bad-value", {"decimal point", "0.3"}));
  EXPECT_TRUE(with_corpus("{path: a, repeat: 1,5}").only("unknown-key", {"decimal point"}));
  for (const char* number : {"8,000", "8.000", "8 000", "8'000"}) {
    EXPECT_TRUE(
        with_lines(fmt::format("tokenizer:\n  vocab_size: {}\n", number)).only("bad-value", {": 8000"}));
  }
  EXPECT_TRUE(with_lines("model:\n  dropout: 10%\n").only("bad-value", {"0.1 for 10%"}));
  EXPECT_TRUE(with_lines("seed: 2# mine\n").only("bad-value", {"space before the #"}));
  EXPECT_TRUE(with_lines("seed\u200b: 2\n").only("unknown-key", {"U+200B"}));
  EXPECT_TRUE(with_corpus("“a.tsv”").only("bad-value", {"typographic quotes"}));
  EXPECT_TRUE(with_corpus("gr\xf6sse.tsv").only("bad-value", {"UTF-8"}));
  EXPECT_TRUE(with_corpus(R"("data\train.tsv")").only("bad-value", {"forward slashes"}));
  EXPECT_TRUE(with_corpus(R"("C:\Users\me\a.tsv")").only("config-syntax", {"c.yaml:3:", "forward slashes"}));
  EXPECT_TRUE(with_corpus("{path:a.tsv}").only("unknown-key", {"space after the colon"}));
  EXPECT_TRUE(with_lines("model:\n  width:64\n  heads: 2\n")
                  .only("config-syntax", {"c.yaml:4 ", "width:64", "space"}));
  EXPECT_TRUE(with_lines("```\n").only("config-syntax", {"c.yaml:3:1", "```"}));
  EXPECT_TRUE(with_lines("seed = 2\n").only("unknown-key", {"c.yaml:3:1", "key: value"}));
}

TEST(ConfigMistakes, OfSyntaxPointToTheirLine) {
  EXPECT_TRUE(with_lines("model:\n\twidth: 64\n").only("config-syntax", {"c.yaml:4:1", "tab"}));
  EXPECT_TRUE(with_lines("model:\n    heads: 2\n\twidth: 64\n").only("config-syntax", {"c.yaml:5:1", "tab"}));
  EXPECT_TRUE(
      with_lines("model:\n  width: 64\n   heads: 2\n").only("config-syntax", {"c.yaml:5:", "indentation"}));
  EXPECT_TRUE(
      with_lines("model:\n   width: 64\n  heads: 2\n").only("config-syntax", {"c.yaml:5:3", "indentation"}));
  EXPECT_TRUE(
      with_lines("model: {width: 64\nseed: 1\n").only("config-syntax", {"c.yaml:3 ", "brackets are closed"}));
  EXPECT_TRUE(with_lines("allow: \"misaligned\nseed: 1\n").only("config-syntax", {"c.yaml:3 ", "quotes"}));
  EXPECT_TRUE(with_lines("seed: 'open\n").only("config-syntax", {"c.yaml:3:", "quotes"}));
  EXPECT_TRUE(with_corpus("*.tsv").only("config-syntax", {"c.yaml:3:10", "*.tsv"}));
  EXPECT_TRUE(with_lines("---\nseed: 2\n").only("config-syntax", {"c.yaml:4:1", "second document"}));
  EXPECT_TRUE(Loaded(", a\n").only("config-syntax", {"c.yaml:1:1"}));
  EXPECT_TRUE(Loaded("A corpus, given by mistake.\n").only("config-syntax", {"is not a config"}));
  EXPECT_TRUE(Loaded(std::string("r\0u\0n\0", 6)).only("config-syntax", {"UTF-16"}));
}

TEST(ConfigMistakes, AreAllFoundInOnePass) {
  const Loaded loaded =
      with_lines("seed: 3\nmodle:\n  width: wide\ntrain: {epochs: 1, epochs: 2, heads: 4, max_steps: 0}\n");
  EXPECT_EQ(loaded.codes, (std::vector<std::string>{"unknown-key", "duplicate-key", "unknown-key",
                                                    "bad-value", "bad-value"}))
      << loaded.report;
  EXPECT_EQ(loaded.config.seed, 3);
  EXPECT_EQ(loaded.config.model.architecture.width, 256);
}

TEST(ConfigAsSaved, GivesTheCleanResult) {
  const std::string clean = "run_dir: größe\ndata:\n  train:\n    - a.tsv\nmodel:\n  width: 64 # wide\n";
  const auto replaced = [&](const std::string& from, const std::string& to) {
    std::string text = clean;
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
      text.replace(at, from.size(), to);
    }
    return text;
  };
  std::string little_endian = "\xff\xfe";
  std::string big_endian = "\xfe\xff";
  for (const char byte : replaced("öß", "\xf6\xdf")) {
    little_endian += {byte, '\0'};
    big_endian += {'\0', byte};
  }
  for (const std::string& text :
       {"\ufeff" + clean, little_endian, big_endian, replaced("\n", "\r\n"), replaced("\n", " \t\n \n"),
        replaced(": ", ":\t"), replaced(":", " :"), replaced("wide\n", "gro\xdf"),
        "%YAML 1.2\n---\n" + clean + "...\n", "---\n" + clean + "---\n"}) {
    const Loaded loaded(text);
    EXPECT_EQ(loaded.report, "") << text;
    EXPECT_EQ(settings_of(loaded.config), settings_of(Loaded(clean).config)) << text;
  }
  EXPECT_TRUE(mentions(Loaded(replaced("\n", "\r")).report, {"carriage return"}));
  EXPECT_TRUE(mentions(Loaded(replaced(" ", "\u00a0")).report, {"U+00A0"}));
  EXPECT_TRUE(mentions(Loaded(replaced("  ", "\u00a0\u00a0")).report, {"U+00A0"}));
}

TEST(ConfigLimits, AreStatedWhenPassed) {
  EXPECT_TRUE(Loaded(std::string(max_config_bytes + 1, '#')).only("file-too-large", {"1,048,576"}));
  EXPECT_TRUE(Loaded("a: " + std::string(5000, '[')).only("config-too-complex", {"32 levels"}));
  EXPECT_TRUE(Loaded("a: " + std::string(40, '[')).only("config-too-complex", {"c.yaml:1:", "32 levels"}));
  std::string items = "allow:\n";
  for (int item = 0; item <= 1000; ++item) items += "- a\n";
  EXPECT_TRUE(Loaded(items).only("config-too-complex", {"1,000 items"}));
  EXPECT_TRUE(Loaded("a: &a [*a]").only("config-too-complex", {"its own anchor"}));
  std::string laughs = "a0: &a0 lol\n";
  std::string chain = laughs;
  for (int level = 1; level < 40; ++level) {
    laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", level, level - 1);
    chain += fmt::format("a{0}: &a{0} {{<<: *a{1}}}\n", level, level - 1);
  }
  EXPECT_TRUE(Loaded(laughs).only("config-too-complex", {"aliases expand"}));
  EXPECT_TRUE(Loaded(chain).only("config-too-complex", {"32 levels"}));
  std::string unknown;
  for (int key = 0; key < 5000; ++key) unknown += fmt::format("key{}: 1\n", key);
  EXPECT_EQ(Loaded(unknown).codes.size(), 101);
}

TEST(ConfigMistakes, OfAnyKindSayWhereTheyAre) {
  const std::string sound =
      "run_dir: r\ndata:\n  train:\n  - &a {path: \"a\", repeat: 2}\n  - *a\nallow: []\n";
  const std::string_view marks = " \t\n:,-[]{}\"'\\&*!|>%@`#?";
  Random random(3);
  for (int round = 0; round < 500; ++round) {
    std::string text = sound;
    for (int edit = 0; edit < 2; ++edit) text[random.below(text.size())] = marks[random.below(marks.size())];
    const Loaded loaded(text);
    EXPECT_TRUE(loaded.report.empty() || mentions(loaded.report, {"c.yaml"})) << text << loaded.report;
  }
}

}  // namespace
}  // namespace verto::testing
