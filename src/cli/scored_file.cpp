#include "cli/scored_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "common/document.h"
#include "common/io/file_extension.h"
#include "common/letter_case.h"
#include "common/sentence.h"
#include "common/text.h"

namespace verto::cli {

ScoredFile::ScoredFile(const std::string& path, std::string name) : name_(std::move(name)) {
  static const std::set<std::string> records{".jsonl", ".ndjson", ".json"};
  static const std::set<std::string> structured{".csv", ".tsv", ".tmx", ".xml", ".xlf", ".xliff"};
  const std::string extension = content_extension(path);
  holds_records_ = records.contains(extension);
  if (!structured.contains(extension)) return;
  throw Error(
      Diagnostic::error("wrong-format", fmt::format("{} is not one translation a line", name_))
          .at(name_, fmt::format("is a {} file, whose markup would be scored as words", extension))
          .fixed_by("give plain text, a .sgm file of WMT's, or the JSON Lines that verto translate writes"));
}

std::string ScoredFile::add(const std::string& line, std::int64_t number) {
  encoding_.add(line, is_text(line), number);
  std::string text = line;
  if ((holds_records_ && !is_blank(line)) || line.starts_with("{\"")) {
    Json record = parse_json(line);
    if (record.is_object() && record["text"].is_string()) {
      text = record["text"];
    } else if (holds_records_ || record.is_object()) {
      throw Error(
          Diagnostic::error("wrong-format", fmt::format("{} holds JSON, but not a translation's", name_))
              .at(fmt::format("{}:{}", name_, number), quote(line) + " has no field \"text\"")
              .fixed_by(
                  "give plain text, as from jq -r .FIELD, or the JSON Lines that verto translate writes"));
    }
  }
  pieces_.add(text, number);
  script_.add(text);
  ++lines_;
  if (trim_sentence(text).ends_with(" .")) ++spaced_stops_;
  if (lower_case(text) != text) ++with_capitals_;
  return text;
}

void ScoredFile::check_text(Findings& findings) const {
  const auto refusal = pieces_.refusal(name_, "the text is still in pieces, which would be scored as words",
                                       "If the marks are part of the text, add --allow pretokenized");
  if (refusal) findings.add(*refusal);
  if (encoding_.invalid_lines() == 0) return;
  const auto [origin, fact] = encoding_.first_invalid(name_);
  findings.add(Diagnostic::error("invalid-text", "some bytes are not text, so the scores would be wrong")
                   .at(name_, "bad bytes in " + format_count(encoding_.invalid_lines(), "line"))
                   .at(origin, fact)
                   .fixed_by("mend those lines or, if the files are in another encoding, name it, as in "
                             "--encoding latin1"));
}

void ScoredFile::check_tokenizer(metrics::BleuTokenizer used, Findings& findings) const {
  const auto needed = script_.needed_tokenizer();
  // `none` says that the user has split the words.
  if (!needed || used == needed || used == metrics::BleuTokenizer::characters ||
      used == metrics::BleuTokenizer::none)
    return;
  findings.add(
      Diagnostic::warning("bleu-tokenizer", "BLEU is counting whole phrases as words")
          .at(name_, format_share(script_.share()) + " of the letters are in a script without spaces")
          .at("--tokenize", "is " + name_of(used, metrics::bleu_tokenizer_choices()))
          .fixed_by("use --tokenize " + name_of(*needed, metrics::bleu_tokenizer_choices())));
}

// sacreBLEU warns from 100 such lines on.
bool ScoredFile::is_tokenized() const {
  return spaced_stops_ >= 100 || (spaced_stops_ >= 3 && spaced_stops_ * 2 > lines_);
}

void ScoredFile::compare_with(const ScoredFile& reference, metrics::BleuTokenizer used, bool ignores_case,
                              Findings& findings) const {
  const auto warn = [&](std::string message, std::string_view what, std::int64_t ScoredFile::* count,
                        std::string advice) {
    Diagnostic warning =
        Diagnostic::warning("tokenized-text", std::move(message)).fixed_by(std::move(advice));
    for (const ScoredFile* file : {this, &reference})
      warning = warning.at(file->name_, fmt::format("{} of {} {}", format_count(file->*count),
                                                    format_count(lines_, "line"), what));
    findings.add(warning);
  };
  if (used == metrics::BleuTokenizer::none ? is_tokenized() != reference.is_tokenized()
                                           : is_tokenized() || reference.is_tokenized()) {
    warn("the text is tokenized, so its scores cannot be compared with those of raw text",
         "end with a space and a full stop", &ScoredFile::spaced_stops_,
         "score raw text against raw; if both are tokenized on purpose, use --tokenize none");
  }
  const auto [fewer, more] = std::minmax(with_capitals_, reference.with_capitals_);
  if (!ignores_case && more >= 3 && more * 2 > lines_ && fewer * 20 < more) {
    warn("only one of the texts is in lower case, so most capitalized words count as wrong", "hold a capital",
         &ScoredFile::with_capitals_, "restore the case, or use --lowercase");
  }
}

}  // namespace verto::cli
