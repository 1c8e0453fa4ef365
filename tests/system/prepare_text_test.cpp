#include <fmt/format.h>
#include <zlib.h>

#include "system/prepared_run.h"

namespace verto::testing {
namespace {

class PrepareText : public PrepareFixture {
 protected:
  void write_in_pieces(const std::string& model, const std::string& file) {
    const Outcome pieces = run_verto(folder_, {"tokenize", "--model", model}, folder_.read(file));
    ASSERT_TRUE(pieces.succeeded());
    folder_.write(file, pieces.out);
  }

  // A config of the required keys alone, so that validation pairs are held out.
  void write_config_for(const std::string& corpus) {
    folder_.write("run.yaml",
                  "run_dir: run\ndata:\n  source_language: en\n  target_language: de\n  train: " + corpus);
  }
};

TEST_F(PrepareText, EveryFormOfACorpusGivesTheSameBytes) {
  const ParallelText text = toy_corpus(200);
  std::string tsv = "de\ten\n";
  std::string csv = "EN;DE\r\n";
  std::string jsonl;
  std::string tmx = "<tmx version=\"1.4\"><header srclang=\"en\"/><body>\n";
  for (std::size_t line = 0; line < text.source.size(); ++line) {
    const std::string& source = text.source[line];
    const std::string& target = text.target[line];
    tsv += fmt::format("{}\t{}\n", target, source);
    csv += fmt::format("\"{}\";{}\r\n", source, target);
    jsonl += fmt::format(R"({{"translation": {{"de": "{}", "en": "{}"}}}})"
                         "\n",
                         target, source);
    tmx += fmt::format(
        R"(<tu><tuv xml:lang="en-US"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>)", source,
        target);
  }
  folder_.write("all.tsv", tsv);
  folder_.write("all.csv", csv);
  folder_.write("all.jsonl", jsonl);
  folder_.write("all.tmx", tmx + "</body></tmx>");
  gzFile packed = ::gzopen((folder_ / "all.tsv.gz").c_str(), "wb");
  ::gzputs(packed, tsv.c_str());
  ::gzclose(packed);

  write_config_for("{source: train.en, target: train.de}");
  ASSERT_TRUE(prepare().succeeded());
  for (const std::string file : {"all.tsv", "all.csv", "all.jsonl", "all.tmx", "all.tsv.gz"}) {
    write_config_for("{path: " + file + "}");
    const std::string run = "from-" + file;
    ASSERT_TRUE(prepare({"run_dir=" + run}).succeeded()) << file;
    EXPECT_EQ(manifest(run).data_identity, manifest().data_identity) << file;
    for (const char* made : {"/shards/00000.shard", "/shards/valid.source.txt", "/tokenizer/joint.model"}) {
      EXPECT_EQ(folder_.read(run + made), folder_.read(std::string("run") + made)) << file;
    }
    EXPECT_TRUE(mentions(prepare().out, {"up to date"})) << file;
  }
}

TEST_F(PrepareText, DroppedPairsAreListedWithLineAndReason) {
  ParallelText text = toy_corpus(200);
  text.source[2] = " ";
  text.target[4] = "bad \xff byte";
  text.source[6] = std::string(300, '#');
  text.source[8] = "dog";
  text.target[8] = text.target[0] + " " + std::string(60, '#');
  text.source[10] = text.source[9];
  text.target[10] = text.target[9];
  make_tokenizer("own.model");
  write_corpus(text);
  EXPECT_TRUE(mentions(prepare({"data.drop_duplicates=true", "tokenizer.source_model=own.model"}).out,
                       {"195 pairs", "1 duplicate, 1 empty, 1 invalid_text, 1 length_ratio, 1 too_long"}));
  EXPECT_TRUE(mentions(folder_.read("run/shards/dropped.tsv"),
                       {"train.en\t3\tempty\t\t", "train.en\t5\tinvalid_text\t", "bad \\xff byte\n",
                        "\t7\ttoo_long\t###", "\t9\tlength_ratio\tdog\t", "\t11\tduplicate\t"}));
}

TEST_F(PrepareText, AVocabularyTheTextCannotFillIsRefusedWithOneThatWorks) {
  const auto suggested = [](const Outcome& outcome) {
    constexpr std::string_view advice = "set tokenizer.vocab_size to ";
    return std::stoll(outcome.err.substr(outcome.err.find(advice) + advice.size()));
  };
  const auto expect_fix_works = [&](const std::string& size, std::string_view code) {
    const Outcome refusal = prepare({"tokenizer.vocab_size=" + size});
    ASSERT_TRUE(refusal.refused(code, {"tokenizer.vocab_size", size}));
    EXPECT_TRUE(check({"tokenizer.vocab_size=" + size}).refused(code));
    EXPECT_TRUE(prepare({"tokenizer.vocab_size=" + std::to_string(suggested(refusal))}).succeeded());
    EXPECT_EQ(manifest().source_tokenizer.size, suggested(refusal));
    EXPECT_TRUE(prepare().succeeded());
  };
  write_corpus(toy_corpus(10));
  expect_fix_works("8000", "vocab-too-large");

  ParallelText text = toy_corpus(200);
  for (int line = 0; line < 200; ++line) {
    text.target[line] +=
        {' ', '\xe4', static_cast<char>(0xb8 + line / 64), static_cast<char>(0x80 + line % 64)};
  }
  write_corpus(text);
  expect_fix_works("50", "vocab-too-small");
}

TEST_F(PrepareText, PiecesOfTheGivenTokenizerGiveTheIdsOfRawText) {
  make_tokenizer("own.model", {"tokenizer.vocab_size=305"});
  const std::string raw_validation = folder_.read("valid.de");
  for (const char* file : {"train.en", "train.de", "valid.de"}) write_in_pieces("own.model", file);
  EXPECT_TRUE(mentions(prepare({"tokenizer.source_model=own.model"}).err, {"note[own-pieces]", "train.de"}));
  EXPECT_EQ(manifest().shards, manifest("made-own.model").shards);
  EXPECT_EQ(folder_.read("run/shards/valid.target.txt"), raw_validation);
}

TEST_F(PrepareText, OtherPiecesAreRefusedWithHowToUndoThem) {
  make_tokenizer("own.model", {"tokenizer.vocab_size=300"});
  make_tokenizer("other.model", {"tokenizer.vocab_size=400", "tokenizer.type=bpe"});
  write_in_pieces("other.model", "train.en");
  EXPECT_TRUE(prepare().refused("pretokenized", {"train.en", "sed"}));
  EXPECT_TRUE(prepare({"tokenizer.source_model=own.model"}).refused("pretokenized", {"train.en"}));
  EXPECT_TRUE(std::filesystem::is_empty(folder_ / "run/shards"));

  ParallelText text = toy_corpus(200);
  for (std::string& line : text.target) line.insert(1, line[1] > 0 ? "@@ " : "");
  write_corpus(text);
  EXPECT_TRUE(prepare().refused("pretokenized", {"train.de", "@@"}));
  EXPECT_TRUE(prepare({"allow+=pretokenized"}).succeeded());
  EXPECT_TRUE(check().refused("pretokenized"));
}

TEST_F(PrepareText, OnePassStillReportsEveryCorpus) {
  make_tokenizer("own.model");
  const ParallelText text = toy_corpus(100);
  write_corpus({text.source, toy_corpus(99).target}, "uneven");
  write_corpus({text.source, text.source}, "same");
  write_config_for("[{source: uneven.en, target: uneven.de}, {source: same.en, target: same.de}]");
  EXPECT_TRUE(prepare({"tokenizer.source_model=own.model"})
                  .refused("line-count-mismatch", {"uneven.de", "warning[same-text]"}));
  EXPECT_TRUE(std::filesystem::is_empty(folder_ / "run/shards"));
}

TEST_F(PrepareText, APipeOrAWrongPathOrKeyMakesNoRunFolder) {
  ASSERT_EQ(::mkfifo((folder_ / "pipe").c_str(), 0600), 0);
  EXPECT_TRUE(
      prepare({"data.train.source=pipe"}).refused("corpus-not-a-file", {"source", "pipe", "save the text"}));
  EXPECT_TRUE(prepare({"data.train.target=absent.de", "tokenizer.source_model=absent.model"})
                  .refused("file-not-found", {"absent.de", "absent.model"}));
  EXPECT_EQ(prepare({"model.heads=3"}).status, 2);
  EXPECT_FALSE(is_folder(folder_ / "run"));
}

}  // namespace
}  // namespace verto::testing
