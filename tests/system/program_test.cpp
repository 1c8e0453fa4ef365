#include <gtest/gtest.h>

#include "support/assertions.h"
#include "support/process.h"
#include "verto/version.h"

namespace verto::testing {
namespace {

TEST(Program, AnswersHelpAndVersionOnStandardOutput) {
  const Scratch folder;
  EXPECT_EQ(run_verto(folder, {"--version"}).out, "verto " + std::string(version()) + "\n");
  EXPECT_TRUE(mentions(run_verto(folder, {"--help"}).out, {"check", "prepare", "train", "translate", "score",
                                                           "evaluate", "detokenize", "inspect"}));
  const Outcome help = run_verto(folder, {"translate", "--help"});
  EXPECT_TRUE(help.succeeded());
  EXPECT_TRUE(mentions(help.out, {"--batch-tokens", "--model"}));
}

TEST(Program, ExplainsMistakenArguments) {
  const Scratch folder;
  const auto refused = [&](std::vector<std::string> arguments, std::string_view part) {
    return run_verto(folder, std::move(arguments)).refused("bad-argument", {part});
  };
  EXPECT_TRUE(refused({}, "no command"));
  EXPECT_TRUE(refused({"trian"}, "did you mean train?"));
  EXPECT_TRUE(refused({"train"}, "CONFIG is missing"));
  EXPECT_TRUE(refused({"train", "a.yaml", "b.yaml"}, "b.yaml"));
  EXPECT_TRUE(refused({"translate", "--model"}, "--model needs a value"));
  EXPECT_TRUE(refused({"translate", "--model", "m", "--baem", "4"}, "did you mean --beam?"));
  EXPECT_TRUE(refused({"translate", "--model", "m", "--beam", "0"}, "from 1 to"));
  EXPECT_TRUE(refused({"translate", "--model", "m", "--beam", "1", "--beam", "2"}, "twice"));
}

TEST(Program, TakesSettingsLiterallyBeforeOrAfterTheConfig) {
  const Scratch folder;
  EXPECT_TRUE(run_verto(folder, {"check", "--set", "seed=2", "[a,b].yaml"})
                  .refused("file-not-found", {"[a,b].yaml"}));
  EXPECT_TRUE(run_verto(folder, {"evaluate", "--reference", "[a,b]"}).refused("file-not-found", {"[a,b]"}));
}

}  // namespace
}  // namespace verto::testing
