#include "checking.h"

namespace verto::testing {
namespace {

class ConfigFile : public ::testing::Test {
 protected:
  ConfigFile() { write_tiny_run(folder); }

  void replace(const std::string& from, const std::string& to) {
    std::string text = folder.read("run.yaml");
    folder.write("run.yaml", text.replace(text.find(from), from.size(), to));
  }

  Scratch folder;
};

TEST_F(ConfigFile, MisspeltKeyIsRefusedWithTheNearest) {
  replace("warmup_steps", "warmup_step");
  for (const char* command : {"check", "prepare", "train"}) {
    EXPECT_TRUE(run_on_config(folder, command).refused("unknown-key", {"run.yaml:17:3", "warmup_steps?"}));
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "run"));
}

TEST_F(ConfigFile, KeyInTheWrongSectionIsSentToItsOwn) {
  replace("  threads: 1", "  dropout: 0.2");
  EXPECT_TRUE(run_on_config(folder, "check").refused("unknown-key", {"run.yaml:19:3", "under model"}));
}

TEST_F(ConfigFile, KeyGivenTwiceIsRefusedWithBothLines) {
  replace("  threads: 1", "  max_steps: 8");
  EXPECT_TRUE(run_on_config(folder, "check").refused("duplicate-key", {"run.yaml:16:3", "run.yaml:19:3"}));
}

TEST_F(ConfigFile, TabAsIndentationIsRefused) {
  replace("  width", "\twidth");
  EXPECT_TRUE(run_on_config(folder, "check").refused("config-syntax", {"run.yaml:10:1", "tab"}));
}

TEST_F(ConfigFile, WindowsPathIsRefusedForItsBackslash) {
  replace("source: train.en", R"(source: .\train.en)");
  EXPECT_TRUE(run_on_config(folder, "check").refused("file-not-found", {"as on Windows"}));
}

TEST_F(ConfigFile, CorpusIsTwoFilesOrOne) {
  const auto check = [&](const std::string& setting) { return run_on_config(folder, "check", {setting}); };
  EXPECT_TRUE(check("data.train=[{source: train.en}, {target: train.de}]")
                  .refused("missing-key", {"data.train[0] has no target", "data.train[1] has no source"}));
  EXPECT_EQ(error_codes(check_as_json(folder, {"data.valid.target="})),
            std::vector<std::string>{"missing-key"});
  EXPECT_EQ(error_codes(check_as_json(folder, {"data.train={source: “train.en”, target: train.de}"})),
            std::vector<std::string>{"bad-value"});
  EXPECT_TRUE(check("data.train={path: a.tsv, source: en}").refused("conflicting-keys", {"source_column"}));
  EXPECT_TRUE(check("data.train.header=true").refused("conflicting-keys", {"line for line"}));
}

TEST_F(ConfigFile, ExponentIsANumberAndNoIsALanguage) {
  replace("source_language: en", "source_language: no");
  replace("  warmup_steps", "  learning_rate: 1e-3\n  warmup_steps");
  ASSERT_TRUE(run_on_config(folder, "train").succeeded());
  EXPECT_TRUE(mentions(folder.read("run/config.yaml"), {"learning_rate: 0.001\n"}));
  EXPECT_EQ(parse_json(folder.read("run/model/model.json")).at("source_language"), "no");
}

TEST_F(ConfigFile, EveryProblemIsReportedInOnePass) {
  replace("beam", "baem");
  folder.write("valid.de", "one line\n");
  const Json report = check_as_json(folder, {"model.width=15", "train.learning_rate=2", "model.dropout=0,1",
                                             "train.batch_tokens=4", "allow=misalined"});
  EXPECT_EQ(error_codes(report),
            (std::vector<std::string>{"unknown-key", "bad-value", "unknown-allow", "width-not-divisible",
                                      "line-count-mismatch", "batch-too-small"}));
  EXPECT_TRUE(mentions(dump_json(report), {"learning-rate-high"}));
}

TEST_F(ConfigFile, ThatCannotBeReadStillGivesJson) {
  folder.write("run.yaml", "run_dir: [\n");
  EXPECT_EQ(error_codes(check_as_json(folder)), std::vector<std::string>{"config-syntax"});
  const Outcome missing = run_verto(folder, {"check", "absent.yaml", "--json"});
  EXPECT_TRUE(missing.refused("file-not-found", {"absent.yaml"}));
  EXPECT_TRUE(parse_json(missing.out).at("plan").is_null());
}

TEST_F(ConfigFile, PastItsLimitsIsRefusedInBoundedMemory) {
  EXPECT_TRUE(run_verto(folder, {"check", "/dev/zero"}).refused("file-too-large"));
  folder.write("run.yaml", std::string(1'000'000, '['));
  const Outcome nested = run_on_config(folder, "check");
  EXPECT_TRUE(nested.refused("config-too-complex"));
  EXPECT_LT(nested.peak_memory, 100'000'000);
}

}  // namespace
}  // namespace verto::testing
