#include <sys/resource.h>

#include <csignal>
#include <set>

#include "support/assertions.h"
#include "support/process.h"
#include "support/sample_model.h"

namespace verto::testing {
namespace {

class ExportCommand : public ::testing::Test {
 protected:
  ExportCommand() { write_sample_model(folder_ / "model"); }

  [[nodiscard]] Launch launch(const std::string& output) const {
    return verto_launch(
        folder_, {"export", "--model", (folder_ / "model").string(), "--to", "ctranslate2", "-o", output});
  }
  [[nodiscard]] Outcome export_to(const std::string& output) const { return Process(launch(output)).wait(); }

  [[nodiscard]] std::set<std::string> names_in(const std::string& name) const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / name)) {
      names.insert(entry.path().filename());
    }
    return names;
  }

  Scratch folder_;
};

TEST_F(ExportCommand, WritesAFolderThatStandsAloneAndSaysHowToUseIt) {
  const Outcome outcome = export_to("new/ct2/");
  ASSERT_TRUE(outcome.succeeded());
  EXPECT_EQ(names_in("new/ct2"), (std::set<std::string>{"config.json", "joint.model", "model.bin",
                                                        "shared_vocabulary.json", "translate_options.json"}));
  EXPECT_EQ(folder_.read("new/ct2/joint.model"), folder_.read("model/joint.model"));
  EXPECT_TRUE(mentions(folder_.read("new/ct2/translate_options.json"),
                       {"\"max_decoding_length\": 1024", "\"max_input_length\": 0"}));
  EXPECT_TRUE(mentions(outcome.err, {"ctranslate2.Translator(\"new/ct2/\"", "\"new/ct2/joint.model\""}));

  create_folder(folder_ / "empty");
  ASSERT_TRUE(export_to("empty").succeeded());
  EXPECT_EQ(folder_.read("empty/model.bin"), folder_.read("new/ct2/model.bin"));
}

TEST_F(ExportCommand, ReplacesNothing) {
  folder_.write("used/notes.txt", "mine");
  create_folder(folder_ / "empty");
  std::filesystem::create_symlink("empty", folder_ / "link");
  EXPECT_TRUE(export_to("used").refused("output-exists", {"not empty"}));
  EXPECT_TRUE(export_to("used/notes.txt").refused("output-exists", {"is a file"}));
  EXPECT_TRUE(export_to("model").refused("output-exists"));
  EXPECT_TRUE(export_to("link/").refused("output-exists", {"symbolic link"}));
  Launch inside = launch(".");
  inside.folder = folder_ / "empty";
  EXPECT_TRUE(Process(inside).wait().refused("output-exists", {"working directory"}));
  EXPECT_EQ(folder_.read("used/notes.txt"), "mine");
  EXPECT_TRUE(std::filesystem::is_symlink(folder_ / "link"));
}

TEST_F(ExportCommand, LeavesNothingWhenItFails) {
  Launch cramped = launch("ct2");
  cramped.before_exec = [] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{10'000, 10'000};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  };
  EXPECT_EQ(Process(cramped).wait().status, 1);
  EXPECT_EQ(names_in("."), std::set<std::string>{"model"});

  replace_in_file(folder_ / "model/model.json", "\"source_end\": 2", "\"source_end\": 280");
  EXPECT_TRUE(export_to("ct2").refused("cannot-export", {"architecture.source_end"}));
  EXPECT_EQ(names_in("."), std::set<std::string>{"model"});
}

}  // namespace
}  // namespace verto::testing
