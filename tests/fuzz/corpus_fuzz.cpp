#include <array>
#include <cstdlib>
#include <fstream>

#include "common/text.h"
#include "data/checks/survey.h"
#include "data/formats/pair_reader.h"
#include "fuzz/harness.h"
#include "support/scratch.h"

namespace {

void read_and_survey(const verto::CorpusOptions& corpus, const verto::DataOptions& data) {
  const auto reader = verto::open_corpus(corpus, data, "data.valid", {});
  verto::CorpusSurvey survey(verto::corpus_names(corpus, data, "data.valid", {}));
  const auto keeps_promise = [](std::string_view text, bool is_valid) {
    return text.find('\n') == std::string_view::npos && (!is_valid || verto::is_valid_utf8(text));
  };
  while (const auto pair = reader->next()) {
    if (!keeps_promise(pair->source, pair->source_is_valid)) std::abort();
    if (!keeps_promise(pair->target, pair->target_is_valid)) std::abort();
    survey.add(*pair);
  }
  verto::Findings findings;
  survey.report(findings);
}

}  // namespace

// The first byte chooses the form and whether languages are configured. The rest is the file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  static const verto::testing::Scratch folder;
  constexpr std::array names{"a.tsv", "a.csv", "a.jsonl", "a.tmx"};
  const verto::CorpusOptions corpus{.path = folder / names[data[0] % names.size()]};
  std::ofstream(corpus.path, std::ios::binary)
      .write(reinterpret_cast<const char*>(data + 1), static_cast<std::streamsize>(size - 1));
  const bool has_languages = (data[0] & 4U) != 0;
  try {
    read_and_survey(
        corpus, {.source_language = has_languages ? "en" : "", .target_language = has_languages ? "de" : ""});
  } catch (const verto::Error&) {
    return 0;
  }
  return 0;
}

std::vector<std::string> fuzz_seeds() {
  using namespace std::string_literals;
  const std::string memory =
      "<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE tmx SYSTEM 'tmx14.dtd'>\n"
      "<tmx><header srclang='en'/><body><!-- one unit -->\n"
      "<tu><tuv xml:lang='en-US'><seg>A <ph>{1}</ph><hi>dog</hi> &amp;</seg></tuv>\n"
      "<tuv lang='de'><seg><![CDATA[gro\xdf]]>&#228;</seg></tuv></tu></body></tmx>\n";
  return {
      "0\"He said\tEr sagte\nso.\"\tes.\n\nGo, now.\tGeh.\r\n",
      "4Title\nid\tGerman\ten-US\n1\t\"Ein \"\"Hund\"\"\"\t\"A\ndog\"\n",
      "0\xff\xfe"
      "a\0\t\0b\0\n\0"s,
      "1\xef\xbb\xbfsource,target\n\"Yes, sir.\",\"Ja,\r\nHerr.\"\n,\nGo.,Geh.",
      "5sep=;\nEnglish;Deutsch;Note\nA dog.;Ein Hund.;1,5\n",
      R"(2{"src": "a\n\ud83d\ude00", "tgt": "b", "tags": [1, {"x": null}]})",
      "6{\"translation\": {\"de\": \"Hund\", \"en\": \"dog\"}}\n\n{\"translation\": {\"en\": \"cat\"}}\n",
      "3" + memory,
      "7" + memory,
  };
}
