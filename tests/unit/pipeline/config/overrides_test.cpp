#include "loading.h"

namespace verto::testing {
namespace {

constexpr const char* two_corpora = "run_dir: r\ndata: {train: [{source: a.en, target: a.de}, b.tsv]}\n";

TEST(ConfigOverrides, WinOverTheFileAndEarlierOnes) {
  const Loaded loaded(std::string(required_keys) + "model: {width: 64, dropout: '0,1'}\n",
                      {"model.width=32", "model.width=48", "model.dropout=0.2", "seed=7"});
  EXPECT_EQ(loaded.report, "");
  EXPECT_EQ(loaded.config.model.architecture.width, 48);
  EXPECT_EQ(loaded.config.model.dropout, 0.2);
  EXPECT_EQ(loaded.config.seed, 7);
  EXPECT_EQ(loaded.config.origins.of("model.width"), "--set model.width");
}

TEST(ConfigOverrides, TakeTextLiterally) {
  for (const std::string name : {"a: b #c", "[x].tsv", "{y}", "null", "a=b+=c", "“q”", "*\\n\t'\xff"}) {
    const Loaded loaded(required_keys, {"run_dir=" + name, "data.train.path=" + name});
    EXPECT_EQ(loaded.report, "");
    EXPECT_EQ(loaded.config.run_dir, name);
    EXPECT_EQ(loaded.config.data.train.at(0).path, name);
  }
}

TEST(ConfigOverrides, UnsetWithNothingOrAuto) {
  const Loaded loaded(
      "run_dir: r\ndata: {train: a, valid: v}\nmodel: {width: 64}\ntrain: {epochs: 3, threads: 2}\n",
      {"model.width=", "train.epochs=", "train.threads=auto", "data.valid="});
  EXPECT_EQ(loaded.report, "");
  EXPECT_EQ(loaded.config.model.architecture.width, 256);
  EXPECT_FALSE(loaded.config.train.epochs);
  EXPECT_FALSE(loaded.config.train.threads);
  EXPECT_TRUE(loaded.config.data.valid.empty());
}

TEST(ConfigOverrides, AddressCorpora) {
  const auto files = [](const std::vector<std::string>& overrides) {
    const Loaded loaded(two_corpora, overrides);
    std::string names = loaded.report;
    for (const CorpusOptions& corpus : loaded.config.data.train) {
      names += corpus.source + corpus.target + corpus.path + ";";
    }
    return names;
  };
  EXPECT_EQ(files({"data.train[0].source=c.en"}), "c.ena.de;b.tsv;");
  EXPECT_EQ(files({"data.train[0].path=c.csv"}), "c.csv;b.tsv;");
  EXPECT_EQ(files({"data.train[1].source=s", "data.train[1].target=t"}), "a.ena.de;st;");
  EXPECT_EQ(files({"data.train[2].path=c.tmx", "data.train+=d.csv"}), "a.ena.de;b.tsv;c.tmx;d.csv;");
  EXPECT_EQ(files({"data.train[0]="}), "b.tsv;");
  EXPECT_EQ(files({"data.train=c.tsv"}), "c.tsv;");
  EXPECT_EQ(files({"data.train=[c.tsv, {source: s, target: t}]"}), "c.tsv;st;");
  const Loaded from_nothing("",
                            {"run_dir=r", "data.train.source=s", "data.train.target=t", "data.valid.path=v"});
  EXPECT_EQ(from_nothing.report, "");
  EXPECT_EQ(from_nothing.config.data.train.at(0).target, "t");
  EXPECT_EQ(from_nothing.config.data.valid.at(0).path, "v");
}

TEST(ConfigOverrides, ReplaceOrExtendAList) {
  const auto allowed = [](const std::vector<std::string>& overrides) {
    return settings_of(
        Loaded(std::string(required_keys) + "allow: [misaligned]\n", overrides).config)["allow"];
  };
  EXPECT_EQ(allowed({"allow+=same-text"}), "misaligned, same-text");
  EXPECT_EQ(allowed({"allow=same-text"}), "same-text");
  EXPECT_EQ(allowed({"allow=[same-text, overfitting]"}), "same-text, overfitting");
  EXPECT_EQ(allowed({"allow="}), "");
}

TEST(ConfigOverrides, ThatMakeNoSenseAreRefused) {
  const auto set = [](const std::string& assignment) { return Loaded(two_corpora, {assignment}); };
  EXPECT_TRUE(set("train.epochs").only("bad-argument", {"key=value"}));
  EXPECT_TRUE(set("model=base").only("bad-argument", {"model.KEY"}));
  EXPECT_TRUE(set("seed+=1").only("bad-argument", {"instead of +="}));
  EXPECT_TRUE(set("data.train.path=x").only("bad-argument", {"2 corpora", "data.train[0].path"}));
  EXPECT_TRUE(set("data.train[3].path=x").only("bad-argument", {"up to 2"}));
  EXPECT_TRUE(set("data.train[-1].path=x").only("bad-argument"));
  EXPECT_TRUE(set("data.train[1").only("bad-argument"));
  EXPECT_TRUE(set("data.test[0].path=x").only("bad-argument"));
  EXPECT_TRUE(set("epochs=1").only("unknown-key", {"under train"}));
  EXPECT_TRUE(set("trian.epochs=1").only("unknown-key", {"did you mean train?"}));
  EXPECT_TRUE(set("train.epoch=1").only("unknown-key", {"--set train.epoch", "epochs?"}));
  EXPECT_TRUE(set("train.epochs=many").only("bad-value", {"--set train.epochs"}));
  EXPECT_TRUE(set("data.train=[a").only("config-syntax", {"--set"}));
}

}  // namespace
}  // namespace verto::testing
