#include "checking.h"
#include "corpus_runs.h"

namespace verto::testing {
namespace {

using CorpusInOneFile = CorpusRun;

TEST_F(CorpusInOneFile, EveryFormGivesTheSameIds) {
  const std::string clean = prepared_ids();
  const std::string units =
      records("<tu><tuv xml:lang='de-DE'><seg>#</seg></tuv><tuv xml:lang='en-US'><seg>$</seg></tuv></tu>\n");
  const TextPairs files{
      {"a.tsv", records("$\t#\n")},
      {"a.csv", "\ufeffMy corpus;;\r\n;;\r\nID;German;EN-us\r\n" + records("1;\"#\";$\r\n;;\r\n")},
      {"a.jsonl.gz", gzipped(records("{\"translation\": {\"de\": \"#\", \"en\": \"$\"}}\n"))},
      {"a.tmx", encoded("<tmx><header/><body>" + units + "</body></tmx>", "utf-16")},
  };
  for (const auto& [name, bytes] : files) {
    folder.write(name, bytes);
    EXPECT_EQ(prepared_ids({"data.train={path: " + name + "}"}), clean) << name;
  }
}

TEST_F(CorpusInOneFile, AmbiguousColumnsAreListedWithTheKeyThatChooses) {
  folder.write("a.tsv", "en-US\tde\ten-GB\n" + records("$\t#\t$ then\n"));
  folder.write("a.jsonl", records("{\"left\": \"$\", \"right\": \"#\"}\n"));
  folder.write(
      "a.tmx",
      "<tmx>" +
          records("<tu><tuv xml:lang='en'><seg>$</seg></tuv><tuv xml:lang='nl'><seg>#</seg></tuv></tu>") +
          "</tmx>");
  for (const auto& [name, found] : TextPairs{{"a.tsv", R"("en-US", "de", "en-GB")"},
                                             {"a.jsonl", R"("left", "right")"},
                                             {"a.tmx", R"("en", "nl")"}}) {
    const std::string setting = "data.train={path: " + name + "}";
    EXPECT_TRUE(
        prepare_afresh({setting}).refused("ambiguous-columns", {found, "data.train[0].source_column"}));
    EXPECT_TRUE(suggested_fix_works(folder, "ambiguous-columns", {setting}));
    EXPECT_EQ(manifest().stats.kept().pairs, 200);
  }
}

TEST_F(CorpusInOneFile, AnUnknownHeaderIsNeverTakenForAPair) {
  const std::string clean = prepared_ids();
  folder.write("a.csv", "left,right\n" + records("$,#\n"));
  EXPECT_TRUE(prepare_afresh({"data.train={path: a.csv}"}).refused("ambiguous-header", {"a.csv:1"}));
  EXPECT_TRUE(suggested_fix_works(folder, "ambiguous-header", {"data.train={path: a.csv}"}));
  EXPECT_EQ(manifest().data_identity, clean);
}

TEST_F(CorpusInOneFile, AnEndlessLineIsRefusedInLittleMemory) {
  const std::string part = gzipped(std::string(8 << 20, 'a'));
  for (const std::string name : {"a.tsv.gz", "a.jsonl.gz", "a.tmx.gz"}) {
    folder.write(name, gzipped(name == "a.tmx.gz" ? "<tmx><tu><tuv><seg>" : "") +
                           replaced(std::string(64, '.'), ".", part));
    const Outcome outcome = check({"data.train={path: " + name + "}"});
    EXPECT_TRUE(outcome.refused(name == "a.tmx.gz" ? "malformed-tmx" : "line-too-long", {"1,048,576"}));
    EXPECT_LT(outcome.peak_memory, 400 << 20);  // the line holds 512 MiB
  }
}

}  // namespace
}  // namespace verto::testing
