#include <gtest/gtest.h>

#include "support/assertions.h"
#include "support/corpora.h"
#include "support/locations.h"
#include "tools/scripts/checkout.h"

namespace verto::testing {
namespace {

// With the real programs, and a few steps of a tiny model.
class Quickstart : public ::testing::Test {
 protected:
  Quickstart() { checkout_.variables.push_back("VERTO_BUILD_DIR=" + binary_root().string()); }

  Outcome run(std::vector<std::string> arguments) {
    for (const char* setting : {"train.max_steps=3", "train.warmup_steps=1", "train.threads=1",
                                "model.width=16", "model.feed_forward=16", "translate.beam=1"}) {
      arguments.insert(arguments.end(), {"--set", setting});
    }
    return checkout_.run("tools/quickstart", arguments);
  }

  Checkout checkout_{"my project"};
};

TEST_F(Quickstart, ScoresTheDemoOnItsHeldOutPairs) {
  const Outcome outcome = run({"--set", "tokenizer.sample_sentences=2000"});
  ASSERT_TRUE(outcome.succeeded());
  const std::string first = split_lines(checkout_.folder.read("my project/runs/corpora/demo/test.de")).at(0);
  EXPECT_TRUE(mentions(outcome.out, {"reference    " + first, "On 500 held-out pairs", "BLEU"}));
}

TEST_F(Quickstart, TakesFilesAsUsersSaveThemAndRunsTwice) {
  const ParallelText text = toy_corpus(300);
  std::string with_crlf;
  for (const std::string& line : text.source) with_crlf += "100%s $(x) " + line + "\r\n";
  const std::string source = "-it's a: #1 $HOME,=.en";
  checkout_.folder.write(source, with_crlf);
  const Outcome gzip = Process({.command = {"gzip"}, .input = join_lines(text.target)}).wait();
  checkout_.folder.write("[größe] *.de.gz", gzip.out);

  const Outcome first = run({source, "[größe] *.de.gz"});
  ASSERT_TRUE(first.succeeded());
  EXPECT_TRUE(mentions(first.out, {"source       100%s $(x) ", "held-out pairs", "BLEU"}));
  EXPECT_EQ(first.out.find('\r'), std::string::npos);

  const Outcome second = run({source, "[größe] *.de.gz"});
  EXPECT_TRUE(second.succeeded());
  EXPECT_EQ(second.out, first.out);
}

TEST_F(Quickstart, RefusesOneFileOrAMissingOne) {
  checkout_.folder.write("text.en", "a line\n");
  const Outcome one = run({"text.en"});
  EXPECT_EQ(one.status, 2);
  EXPECT_TRUE(mentions(one.err, {"both a source file and a target file"}));
  const Outcome missing = run({"text.en", "text.de"});
  EXPECT_EQ(missing.status, 2);
  EXPECT_TRUE(mentions(missing.err, {"text.de is not a file"}));
}

}  // namespace
}  // namespace verto::testing
