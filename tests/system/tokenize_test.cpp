#include <sstream>

#include "support/assertions.h"
#include "support/process.h"
#include "support/sample_model.h"
#include "tokenizer/tokenizer_files.h"

namespace verto::testing {
namespace {

using namespace std::string_literals;

class Tokenize : public ::testing::Test {
 protected:
  Tokenize() { write_sample_model(folder_ / "model"); }

  Outcome run(const std::string& command, const std::string& input, std::vector<std::string> flags = {},
              const std::string& model = "model") {
    flags.insert(flags.begin(), {command, "--model", model});
    return run_verto(folder_, flags, input);
  }

  Scratch folder_;
};

TEST_F(Tokenize, TextSurvivesAndNeverBecomesAControlId) {
  const std::string text = "<s> a </s> <unk> <0x0A>\n\n😀 中文，ｆｕｌｌ ﬁ ①\na\tb\rc\u0085e\u2028f\n";
  const Outcome pieces = run("tokenize", text);
  EXPECT_EQ(pieces.err, "");
  EXPECT_EQ(pieces.out.find_first_of("\t\r"), std::string::npos);
  EXPECT_EQ(run("detokenize", pieces.out).out, text);

  const Outcome ids = run("tokenize", text, {"--ids"});
  EXPECT_EQ(run("detokenize", ids.out, {"--ids"}).out, text);
  std::istringstream numbers(ids.out);
  for (int id = 0; numbers >> id;) EXPECT_GT(id, 2);
}

TEST_F(Tokenize, AVocabFileIsNamedWithTheModelThatIsNeeded) {
  folder_.write("spm.vocab", "<unk>\t0\n<s>\t0\n▁the\t-3.2\n");
  EXPECT_TRUE(
      run("tokenize", "a\n", {}, "spm.vocab").refused("not-a-tokenizer", {"a .vocab file", ".model"}));
  folder_.write("spm.model", folder_.read("model/joint.model"));
  EXPECT_TRUE(run("tokenize", "a\n", {}, "spm.vocab").refused("not-a-tokenizer", {"give spm.model"}));
  EXPECT_TRUE(run("tokenize", "a\n", {}, "spm.model").succeeded());
}

TEST_F(Tokenize, EveryWayOfNamingATokenizerGivesTheSameIds) {
  const Tokenizer source = sample_tokenizer();
  const Tokenizer target = sample_tokenizer(300, true);
  create_folder(folder_ / "run/tokenizer");
  write_tokenizers(folder_ / "run/tokenizer", {source, target});
  const std::string line = toy_corpus(1).target[0];
  const std::string ids = run("tokenize", line, {"--ids"}).out;
  for (const char* model : {".", "model/joint.model", "run", "run/tokenizer"}) {
    EXPECT_EQ(run("tokenize", line, {"--ids"}, model).out, ids) << model;
  }
  const std::string target_ids = run("tokenize", line, {"--ids", "--side", "target"}, "run").out;
  EXPECT_NE(target_ids, ids);
  EXPECT_EQ(run("detokenize", target_ids, {"--ids"}, "run/tokenizer/target.model").out, line + "\n");
}

TEST_F(Tokenize, ReadsFilesAsPeopleSaveThem) {
  folder_.write("in",
                "\xef\xbb\xbf"
                "one\r\n\r\ntwo");
  EXPECT_TRUE(run("tokenize", "", {"-i", "in", "-o", "out"}).succeeded());
  EXPECT_EQ(folder_.read("out"), run("tokenize", "one\n\ntwo\n").out);
  EXPECT_TRUE(run("tokenize", "", {"-i", "out", "-o", "./out"}).refused("output-is-input"));

  const Outcome latin = run("tokenize",
                            "one\nGr\xfc\xdf"
                            "e\n");
  EXPECT_TRUE(latin.warned("invalid-text", {"standard input:2", "--encoding"}));
  EXPECT_EQ(split_lines(latin.out).size(), 2);
  EXPECT_EQ(run("tokenize",
                "Gr\xfc\xdf"
                "e\n",
                {"--encoding", "latin1"})
                .out,
            run("tokenize", "Grüße\n").out);
}

TEST_F(Tokenize, DetokenizeKeepsLinesAndRefusesWhatItDoesNotKnow) {
  EXPECT_EQ(run("detokenize", "<s> ▁ a <0x0A> a </s>\n").out, "a a\n");
  EXPECT_TRUE(run("detokenize", "▁ a\n▁Unbekannt\n", {"-o", "out"})
                  .refused("unknown-piece", {"standard input:2", "▁Unbekannt"}));
  EXPECT_FALSE(is_file(folder_ / "out"));
  for (const char* id : {"300", "-1", "1x", "99999999999999999999"}) {
    EXPECT_TRUE(run("detokenize", id, {"--ids"}).refused("unknown-piece", {"0 to 299"}));
  }
}

}  // namespace
}  // namespace verto::testing
