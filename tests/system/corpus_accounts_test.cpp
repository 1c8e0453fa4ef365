#include <fmt/format.h>

#include <set>

#include "common/random.h"
#include "data/shards/validation_text.h"
#include "system/checking.h"
#include "system/corpus_runs.h"

namespace verto::testing {
namespace {

// What becomes of each record of a corpus, and what the user is shown of it.
class CorpusAccounts : public CorpusRun {
 protected:
  [[nodiscard]] std::string dropped() const { return folder.read("run/shards/dropped.tsv"); }
  [[nodiscard]] std::int64_t kept() const { return manifest().stats.kept().pairs; }
};

TEST_F(CorpusAccounts, DecomposedAndInvisibleCharactersGiveTheCleanIds) {
  const std::string clean = prepared_ids();
  for (std::string& line : text.target)
    line = "\u200e" + replaced(replaced(line, "ü", "u\u0308"), "nd", "n\u00add");
  for (std::string& line : text.source) line = replaced(line, " ", "\u00a0");
  save();
  EXPECT_EQ(prepared_ids(), clean);
}

TEST_F(CorpusAccounts, TrainingLosesThePairsThatShareASourceWithValidationOrTest) {
  text.source[4] = text.source[9] = toy_corpus(10, 2).source[0];
  save();
  folder.write("test.tsv", text.source[20] + "\tanders\n");
  ASSERT_TRUE(prepare_afresh({"data.test=test.tsv"}).succeeded());
  EXPECT_EQ(kept(), 197);
  EXPECT_TRUE(
      mentions(dropped(), {"train.en\t5\toverlap", "train.en\t10\toverlap", "train.en\t21\toverlap"}));
  EXPECT_TRUE(mentions(check({"data.test=test.tsv"}).out, {"3 dropped: 3 overlap"}));
  ASSERT_TRUE(run_on_config(folder, "prepare", {"allow=valid-in-train"}).succeeded());
  EXPECT_EQ(kept(), 200);
  EXPECT_TRUE(prepare_afresh({"data.valid={source: train.en, target: train.de}"})
                  .refused("no-usable-pairs", {"valid-in-train"}));
}

TEST_F(CorpusAccounts, ARunThatHasBegunDropsNewValidationPairsThatItHasTrainedOn) {
  ASSERT_TRUE(run_on_config(folder, "train").succeeded());
  folder.write("new.tsv", text.source[0] + "\tHund\nriver river\tFluss Fluss\n");
  ASSERT_TRUE(run_on_config(folder, "train", {"data.valid=new.tsv", "train.max_steps=5"}).succeeded());
  EXPECT_EQ(kept(), 200);
  EXPECT_EQ(folder.read("run/shards/valid.source.txt"), "river river\n");
  EXPECT_TRUE(mentions(folder.read("run/shards/valid.dropped.tsv"), {"new.tsv\t1\toverlap"}));
}

TEST_F(CorpusAccounts, ATestSetIsHeldOutBySourceAndScoredAtTheEnd) {
  for (std::size_t line = 100; line < 200; ++line) text.source[line] = text.source[line - 100];
  save();
  const std::vector<std::string> settings{"data.test=20", "data.valid=", "allow=misaligned"};
  const Outcome trained = run_on_config(folder, "train", settings);
  ASSERT_TRUE(trained.succeeded());
  const ValidationText test = read_test_text(folder / "run/shards", manifest());
  EXPECT_EQ(test.sources.size(), 20);
  EXPECT_EQ(std::set(test.sources.begin(), test.sources.end()).size(), 10);
  EXPECT_EQ(kept(), 170);

  const std::string output =
      run_verto(folder, {"translate", "--model", "run", "-i", "run/shards/test.source.txt"}).out;
  const Json scores = Json::parse(
      run_verto(folder, {"evaluate", "--reference", "run/shards/test.target.txt", "--json"}, output).out);
  EXPECT_EQ(Json::parse(folder.read("run/test_scores.json"))["chrf"], scores["chrf"]);
  EXPECT_TRUE(mentions(trained.err,
                       {"on data.test it has", fmt::format("chrF {:.1f}\n", scores["chrf"].get<double>())}));
  EXPECT_TRUE(mentions(folder.read("run/report.html"), {"Test BLEU"}));
  EXPECT_TRUE(run_verto(folder, {"check", "run/config.yaml"}).succeeded());
  EXPECT_TRUE(
      suggested_fix_works(folder, "test-too-large", {"run_dir=other", "data.test=150", "allow=misaligned"}));
}

TEST_F(CorpusAccounts, CharactersThatAGivenTokenizerLacksAreCountedAndNamed) {
  ASSERT_TRUE(Process({{"spm_train", "--input=train.en,train.de", "--model_prefix=own", "--vocab_size=60",
                        "--hard_vocab_limit=false", "--character_coverage=1"},
                       folder.path()})
                  .wait()
                  .succeeded());
  const std::vector<std::string> own{"tokenizer.source_model=own.model"};
  for (std::size_t line = 0; line < 10; ++line) text.target[line] += line < 7 ? " ж" : " é";
  save();
  EXPECT_TRUE(check(own).warned("unknown-pieces", {"10 of 200 target sentences", "\"ж\", \"é\""}));
  text.target[10] += " ж";
  save();
  EXPECT_TRUE(check(own).refused("unknown-pieces", {"5.5%", "tokenizer.source_model"}));
  EXPECT_TRUE(prepare_afresh(own).refused("unknown-pieces"));
  EXPECT_TRUE(suggested_fix_works(folder, "unknown-pieces", own));
}

TEST_F(CorpusAccounts, EveryRowOfATableIsKeptOrListed) {
  std::vector<std::string> rows = split_lines(records("$\t#\n"));
  rows.insert(rows.begin() + 12, "Source\tTarget");
  rows.insert(rows.begin(), "Exported sentences");
  const std::string clean = prepared_ids();
  folder.write_lines("a.tsv", rows);
  EXPECT_EQ(prepared_ids({"data.train=a.tsv"}), clean);
  EXPECT_TRUE(
      mentions(dropped(), {"a.tsv\t1\theading\tExported sentences", "a.tsv\t14\theading\tSource\tTarget"}));
  rows[13] = "Target\tSource";
  folder.write_lines("a.tsv", rows);
  EXPECT_TRUE(check({"data.train=a.tsv"}).refused("ambiguous-header", {"a.tsv:14"}));
}

TEST_F(CorpusAccounts, ThePlanShowsWhatIsReadAndANoteWhatIsNot) {
  folder.write("a.tsv", "source\ttranslation\tpost-edit\tscore\n" + records("$\t#\t# so\t0.5\n"));
  const Outcome outcome = check({"data.train=a.tsv"});
  EXPECT_TRUE(mentions(outcome.out, {"columns \"source\" and \"translation\"",
                                     fmt::format("\"{}\" → \"{}\"", text.source[0], text.target[0])}));
  EXPECT_TRUE(mentions(outcome.err, {"note[unused-column]", "\"post-edit\"", "target_column"}));
  EXPECT_EQ(check({"data.train={path: a.tsv, target_column: post-edit}"}).err.find("unused-column"),
            std::string::npos);
  folder.write("b.tsv", records("#\t$\n"));
  EXPECT_TRUE(mentions(check({"data.train=b.tsv"}).out,
                       {"columns 1 and 2", fmt::format("\"{}\" →", text.target[0])}));
}

TEST_F(CorpusAccounts, AMemorysCodesBecomeTheTextThatTheyStandFor) {
  const auto unit = [](const std::string& source, const std::string& rest) {
    return "<tu><tuv xml:lang='en-US'><seg>" + source + "</seg></tuv>" + rest + "</tu>\n";
  };
  const std::string door = "<tuv xml:lang='de'><seg>T<ph>&amp;uuml;</ph>r</seg></tuv>";
  const auto save_memory = [&](const std::string& units) {
    folder.write("a.tmx",
                 "<tmx><header creationtool='A>B' srclang='en-US'/><body>\n" + units + "</body></tmx>");
  };
  save_memory(unit("Torque<ph>&lt;tab/></ph>10<ph>&lt;br/></ph>25", door) +
              unit("Hello <ph>{name}</ph>, <bpt>&lt;b></bpt>go", door) +
              unit("bare", "<tuv xml:lang='de'>nackt</tuv>") +
              unit("dog", "<tuv xml:lang='fr'><seg>chien</seg></tuv>"));
  ASSERT_TRUE(prepare_afresh({"data.valid=a.tmx", "allow=valid-swapped"}).succeeded());
  EXPECT_EQ(folder.read("run/shards/valid.source.txt"), "Torque 10 25\nHello {name}, go\n");
  EXPECT_EQ(folder.read("run/shards/valid.target.txt"), "Tür\nTür\n");
  EXPECT_TRUE(mentions(folder.read("run/shards/valid.dropped.tsv"),
                       {"4\tno_segment\tbare", "5\tother_language\tdog"}));

  save_memory(
      "<tu><tuv xml:lang='en-US'><seg>color</seg></tuv><tuv xml:lang='en-GB'><seg>colour</seg></tuv>" + door +
      "</tu>");
  EXPECT_TRUE(check({"data.valid=a.tmx"}).refused("ambiguous-columns", {"such as \"en-US\" and \"de\""}));
}

TEST_F(CorpusAccounts, AFileIsReadAsItsExtensionSaysOrRefusedByName) {
  const std::string clean = prepared_ids();
  folder.write("a.sgm", "<srcset>\n<doc>\n" + records("<seg id=\"1\">$</seg>\n") + "</doc>\n</srcset>\n");
  EXPECT_EQ(prepared_ids({"data.train.source=a.sgm"}), clean);
  for (const std::string name : {"a.jsonl", "a.tmx"}) {
    folder.write(name, records("{\"text\": \"$\"}\n"));
    EXPECT_TRUE(check({"data.train.source=" + name}).refused("wrong-format", {name}));
  }
  for (const std::string name : {"a.tsv.bz2", "a.tsv.xz", "a.tsv.zst", "a.tsv.zip"}) {
    folder.write(name, compressed(records("$\t#\n"), name));
    EXPECT_EQ(prepared_ids({"data.train=" + name}), clean);
  }
  folder.write("source=web/a.tsv", records("$\t#\n"));
  folder.write("run.yaml", replaced(folder.read("run.yaml"), "train: {source: train.en, target: train.de}",
                                    "train:\n    - source=web/a.tsv"));
  EXPECT_EQ(prepared_ids(), clean);
}

TEST_F(CorpusAccounts, EvaluateReadsRecordsAndSegmentsAndWarnsOfTokenizedText) {
  const auto evaluate = [&](const std::string& hypothesis, const std::string& reference) {
    return run_verto(folder, {"evaluate", "--hypothesis", hypothesis, "--reference", reference});
  };
  folder.write("raw", records("A & $.\n") + "\n\n");
  folder.write("a.jsonl", records("{\"text\":\"A & $.\",\"score\":-1}\n"));
  folder.write("a.sgm", "<refset>\n" + records("<seg id=\"1\">A &amp; $.</seg>\n") + "</refset>\n");
  for (const Outcome& outcome : {evaluate("a.jsonl", "a.sgm"), evaluate("raw", "a.sgm")}) {
    EXPECT_TRUE(mentions(outcome.out, {"BLEU 100.00", "chrF 100.00"}));
    EXPECT_EQ(outcome.err, "");
  }
  folder.write("other.jsonl", records("{\"de\":\"#\"}\n"));
  EXPECT_TRUE(evaluate("raw", "other.jsonl").refused("wrong-format", {"other.jsonl:1"}));
  folder.write("a.tmx", records("<seg>$</seg>\n"));
  EXPECT_TRUE(evaluate("raw", "a.tmx").refused("wrong-format", {"a.tmx"}));
  folder.write("tokenized", records("A & $ .\n"));
  EXPECT_TRUE(evaluate("tokenized", "raw").warned("tokenized-text", {"200 of 200 lines end with a space"}));
  folder.write("small", records("a & $.\n"));
  EXPECT_TRUE(evaluate("small", "raw").warned("tokenized-text", {"--lowercase"}));
}

TEST_F(CorpusAccounts, TagsWrittenInTheTextAreRefused) {
  for (const std::string tag : {">>de<< ", "<2de> "}) {
    folder.write("train.en", records(tag + "$\n"));
    EXPECT_TRUE(check().refused("tag-in-text", {"train.en:1", "data.train[0].tag"}));
  }
}

TEST_F(CorpusAccounts, AFileThatIsPartlyInAnotherEncodingIsRefused) {
  for (std::size_t line = 0; line < 200; ++line)
    text.target[line] =
        line < 130 ? text.target[line] + " ü" : encoded(text.target[line] + " ü", "windows-1252");
  save();
  EXPECT_TRUE(check().refused(
      "wrong-encoding", {"train.de:131", "70 of 200 lines", "data.train[0].encoding", "only the bad ones"}));
}

TEST_F(CorpusAccounts, HalfACorpusOutOfStepIsRefusedAndASortedOneIsNot) {
  start(2000);
  std::vector<std::string> rows = split_lines(records("$\t#\n"));
  std::ranges::stable_sort(rows, {}, &std::string::size);
  folder.write_lines("sorted.tsv", rows);
  EXPECT_EQ(check({"data.train=sorted.tsv", "train.max_steps=100"}).err, "");
  std::rotate(text.source.begin() + 1000, text.source.begin() + 1001, text.source.end());
  save();
  EXPECT_TRUE(check().refused("misaligned", {"about line 100", "allow"}));
  EXPECT_TRUE(check({"allow=misaligned"}).succeeded());
}

TEST_F(CorpusAccounts, TheSizeAdvisedForBpeIsRepeatableAndAccepted) {
  Random random(1);
  for (std::string& line : text.source) {
    for (int letter = 0; letter < 24; ++letter)
      line += letter % 8 == 0 ? ' ' : static_cast<char>('a' + random.below(26));
  }
  save();
  const std::vector<std::string> settings{"tokenizer.type=bpe", "tokenizer.vocab_size=100000"};
  const std::string first = check(settings).err;
  for (int trial = 0; trial < 3; ++trial) EXPECT_EQ(check(settings).err, first);
  EXPECT_TRUE(suggested_fix_works(folder, "vocab-too-large", settings));
}

}  // namespace

}  // namespace verto::testing
