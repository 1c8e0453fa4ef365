#include <cstdlib>

#include "common/files.h"
#include "common/random.h"
#include "loading.h"
#include "pipeline/config/keys.h"
#include "support/locations.h"

namespace verto::testing {
namespace {

TEST(ConfigValues, NeedOnlyARunFolderAndACorpus) {
  const Loaded loaded(required_keys);
  EXPECT_EQ(loaded.report, "");
  EXPECT_EQ(loaded.config.run_dir, "run");
  ASSERT_EQ(loaded.config.data.train.size(), 1);
  EXPECT_EQ(loaded.config.data.train[0].path, "pairs.tsv");
  EXPECT_TRUE(loaded.config.data.valid.empty());
  EXPECT_FALSE(loaded.config.train.batch_tokens);
  EXPECT_EQ(loaded.config.origins.of("model.width"), "preset small model.width");
  EXPECT_EQ(loaded.config.origins.of("model.dropout"), "default model.dropout");
  EXPECT_TRUE(loaded.config.origins.of("data.train[0].path").ends_with("c.yaml:2 data.train[0].path"));
}

TEST(ConfigValues, TakeTheTypeOfTheirKey) {
  const Loaded loaded(
      "run_dir: 2024\ndata: {train: a.tsv, source_language: no, target_language: on, drop_duplicates: yes}\n"
      "train: {learning_rate: 1e-3, max_steps: 1e5, warmup_steps: '4_000', batch_tokens: auto}\n");
  EXPECT_EQ(loaded.report, "");
  EXPECT_EQ(loaded.config.run_dir, "2024");
  EXPECT_EQ(loaded.config.data.source_language, "no");
  EXPECT_EQ(loaded.config.data.target_language, "on");
  EXPECT_TRUE(loaded.config.data.drop_duplicates);
  EXPECT_EQ(loaded.config.train.learning_rate, 0.001);
  EXPECT_EQ(loaded.config.train.max_steps, 100'000);
  EXPECT_EQ(loaded.config.train.warmup_steps, 4000);
  EXPECT_FALSE(loaded.config.train.batch_tokens);
}

TEST(ConfigValues, FillSizesFromThePresetUnlessGiven) {
  const auto sizes = [](const std::string& model) {
    const Architecture found =
        Loaded(std::string(required_keys) + "model: " + model).config.model.architecture;
    return std::vector{found.encoder_layers, found.decoder_layers, found.width, found.feed_forward,
                       found.heads};
  };
  using Sizes = std::vector<std::int64_t>;
  EXPECT_EQ(sizes("{preset: tiny}"), (Sizes{4, 4, 128, 256, 4}));
  EXPECT_EQ(sizes("{}"), (Sizes{3, 3, 256, 1024, 4}));
  EXPECT_EQ(sizes("{preset: base}"), (Sizes{6, 6, 512, 2048, 8}));
  EXPECT_EQ(sizes("{decoder_layers: 2, preset: big}"), (Sizes{6, 2, 1024, 4096, 16}));
}

TEST(ConfigValues, ListCorporaInEitherForm) {
  const Loaded loaded(
      "run_dir: r\ndata:\n  train:\n  - {source: a.en, target: a.de}\n  - b.tsv\n  - path: c.tmx\n"
      "    repeat: 2.5\n  valid: v.csv\n");
  EXPECT_EQ(loaded.report, "");
  ASSERT_EQ(loaded.config.data.train.size(), 3);
  EXPECT_EQ(loaded.config.data.train[0].target, "a.de");
  EXPECT_EQ(loaded.config.data.train[1].path, "b.tsv");
  EXPECT_EQ(loaded.config.data.train[2].repeat, 2.5);
  EXPECT_EQ(loaded.config.data.valid.at(0).path, "v.csv");
}

TEST(ConfigValues, ExpandTheHomeFolder) {
  const char* home = std::getenv("HOME");
  if (home == nullptr) GTEST_SKIP() << "HOME is not set";
  const Loaded loaded("run_dir: ~/runs/a\ndata: {train: ~b.tsv}\n", {"data.valid=~/v.tsv"});
  EXPECT_EQ(loaded.config.run_dir, std::string(home) + "/runs/a");
  EXPECT_EQ(loaded.config.data.train.at(0).path, "~b.tsv");
  EXPECT_EQ(loaded.config.data.valid.at(0).path, std::string(home) + "/v.tsv");
}

TEST(ConfigValues, FollowAnchorsAndMergeKeys) {
  const Loaded loaded(
      "run_dir: r\ndata:\n  train:\n  - &first {path: a.csv, header: true, repeat: 2}\n"
      "  - {<<: *first, path: b.csv}\n  valid: {path: v.csv, repeat: 1, <<: [*first]}\n"
      "model: {encoder_layers: &layers 5, decoder_layers: *layers}\n");
  EXPECT_EQ(loaded.report, "");
  EXPECT_EQ(loaded.config.data.train.at(1).path, "b.csv");
  EXPECT_EQ(loaded.config.data.train.at(1).repeat, 2);
  EXPECT_EQ(loaded.config.data.valid.at(0).header, true);
  EXPECT_EQ(loaded.config.data.valid.at(0).repeat, 1);
  EXPECT_EQ(loaded.config.model.architecture.decoder_layers, 5);
}

TEST(ConfigValues, TreatNullAsNotGiven) {
  const Loaded loaded(std::string(required_keys) +
                      "seed:\nallow: ~\ntokenizer:\nmodel: {width: null}\ntrain:\n  epochs:\n");
  EXPECT_EQ(loaded.report, "");
  EXPECT_EQ(settings_of(loaded.config), settings_of(Loaded(required_keys).config));
}

TEST(ConfigValues, SilenceOnlyGuesses) {
  EXPECT_TRUE(
      Loaded(std::string(required_keys) + "allow: [misalined]\n").only("unknown-allow", {"misaligned"}));
  Scratch folder;
  Findings findings;
  load_config(folder.write("c.yaml", std::string(required_keys) + "allow: misaligned\n"), {}, findings);
  EXPECT_TRUE(findings.allows("misaligned"));
}

TEST(ConfigValues, OfTheExampleLoad) {
  const Loaded loaded(read_file(source_root() / "configs/example.yaml", 1 << 20));
  EXPECT_EQ(loaded.report, "");
  EXPECT_EQ(loaded.config.data.train.at(1).repeat, 2);
  EXPECT_EQ(loaded.config.tokenizer.vocab_size, 8000);
}

TEST(WrittenConfig, ReadsBackEveryKey) {
  Config config = Loaded(required_keys, {"data.train+=b.csv", "data.valid=v.tsv"}).config;
  for (Section& section : sections_of(config)) {
    for (const Option& option : section.options.all()) {
      if (option.key == "init_from") continue;
      const bool is_set = option.kind == Option::Kind::list ? option.set("misaligned")
                          : !option.choices.empty()
                              ? option.set(option.choices.back())
                              : option.set("0.123456789012") || option.set("123") || option.set("true");
      ASSERT_TRUE(is_set) << option.key;
    }
  }
  const Loaded again(to_yaml(config));
  EXPECT_EQ(again.report, "");
  EXPECT_EQ(settings_of(again.config), settings_of(config));
  EXPECT_EQ(settings_of(config).at("data.train[1].repeat"), "0.123456789012");
}

TEST(WrittenConfig, ReadsBackAnyFileName) {
  const std::vector<std::string> parts{"a",  " ",    ":",    "#", "-",    "\"", "'",      "\\",     "\n",
                                       "\t", "\xff", "null", "~", "auto", "{",  "[",      "*",      "&",
                                       "!",  ",",    "“",    "é", "<<",   "\r", "\u00a0", "\ufeff", "\u2028"};
  Random random(5);
  Config config = Loaded(required_keys).config;
  config.data.train.resize(400);
  for (CorpusOptions& corpus : config.data.train) {
    corpus.path.clear();
    for (auto count = 1 + random.below(3); count > 0; --count)
      corpus.path += parts[random.below(parts.size())];
  }
  const Loaded again(to_yaml(config));
  EXPECT_EQ(again.report, "");
  EXPECT_EQ(settings_of(again.config), settings_of(config));
}

}  // namespace
}  // namespace verto::testing
