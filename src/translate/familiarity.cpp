#include "translate/familiarity.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <algorithm>

#include "common/text.h"
#include "translate/piece_kinds.h"

namespace verto::translate {
namespace {

double quotient(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

// Word endings and punctuation are shared among languages, so only beginnings of words are telling.
bool may_start_word(std::string_view piece) {
  const bool follows_space = piece.starts_with(word_start_mark);
  std::size_t position = follows_space ? word_start_mark.size() : 0;
  if (position == piece.size()) return false;
  const std::int32_t first = next_code_point(piece, position);
  if (u_isalpha(first) == 0) return false;
  const auto script = static_cast<UScriptCode>(u_getIntPropertyValue(first, UCHAR_SCRIPT));
  return follows_space || uscript_breaksBetweenLetters(script) != 0;
}

// [vocabulary]
std::vector<std::int64_t> count_ids(const tokenizer::Tokenizer& tokenizer,
                                    std::span<const std::string> lines) {
  std::vector<std::int64_t> counts(tokenizer.size());
  for (const std::string& line : lines) {
    for (const TokenId id : tokenizer.encode(line)) ++counts[id];
  }
  return counts;
}

TokenIds typical_ids(const tokenizer::Tokenizer& tokenizer, const std::vector<std::int64_t>& here,
                     const std::vector<std::int64_t>& there) {
  constexpr std::size_t most_ids = 64;
  TokenIds ids;
  for (TokenId id = 0; id < tokenizer.size(); ++id) {
    if (here[id] >= 5 && here[id] >= 10 * there[id] && may_start_word(tokenizer.piece(id))) ids.push_back(id);
  }
  std::ranges::stable_sort(ids, std::ranges::greater(), [&](TokenId id) { return here[id]; });
  ids.resize(std::min(ids.size(), most_ids));
  std::ranges::sort(ids);
  return ids;
}

// Fewer say too little: a name or a row of emoji is no sign of a wrong model.
constexpr std::int64_t least_pieces_to_judge = 50;

}  // namespace

void record_typical_pieces(model::TextProfile& profile, const tokenizer::TokenizerPair& tokenizers,
                           std::span<const std::string> sources, std::span<const std::string> targets) {
  const std::vector<std::int64_t> in_sources = count_ids(tokenizers.source, sources);
  const std::vector<std::int64_t> in_targets = count_ids(tokenizers.source, targets);
  profile.typical_source_ids = typical_ids(tokenizers.source, in_sources, in_targets);
  profile.typical_target_ids = typical_ids(tokenizers.source, in_targets, in_sources);

  std::int64_t occurrences = 0;
  std::int64_t bytes = 0;
  for (const TokenId id : profile.typical_source_ids) occurrences += in_sources[id];
  for (const std::string& line : sources) bytes += std::ssize(line);
  profile.typical_source_ids_per_byte = quotient(occurrences, bytes);
}

void Familiarity::add(const SourceLine& line) {
  counts_.bytes += line.bytes;
  for (const Segment& segment : line.segments) {
    for (const TokenId id : segment.ids) {
      ++counts_.pieces;
      if (id == tokenizer_.unknown_id() || is_byte_piece(tokenizer_.piece(id))) ++counts_.unknown;
      if (std::ranges::binary_search(info_.text.typical_source_ids, id)) ++counts_.typical_of_source;
      if (std::ranges::binary_search(info_.text.typical_target_ids, id)) ++counts_.typical_of_target;
    }
  }
}

bool Familiarity::is_in_unseen_script() const {
  const bool was_trained_on_bytes = info_.text.source_pieces_per_byte > 0.9;
  return !was_trained_on_bytes && counts_.pieces >= least_pieces_to_judge &&
         quotient(counts_.unknown, counts_.pieces) > 1.0 / 3;
}

// With tokenizers from captions, parliamentary debates and short sentences, another kind of text in the
// source language gave up to 1.62 times the pieces and kept at least 0.4 of the typical ones. A third
// language in the same script gave 1.64 to 2.5 times the pieces and, with 4,000 pieces or more, kept at most
// 0.22.
bool Familiarity::splits_too_finely() const {
  const model::TextProfile& trained = info_.text;
  if (trained.source_pieces_per_byte <= 0 || counts_.pieces < least_pieces_to_judge) return false;
  const double growth = quotient(counts_.pieces, counts_.bytes) / trained.source_pieces_per_byte;
  if (trained.typical_source_ids.empty()) return growth > 2;
  const bool lacks_typical_pieces =
      counts_.pieces >= 4 * least_pieces_to_judge &&
      quotient(counts_.typical_of_source, counts_.bytes) < 0.3 * trained.typical_source_ids_per_byte;
  return growth > (lacks_typical_pieces ? 1.5 : 2.5);
}

// On the same texts, the target's typical pieces outnumbered the source's at least 5.7 times in the target
// language, and never in the source language.
bool Familiarity::is_in_target_language() const {
  return counts_.typical_of_target >= 4 * (counts_.typical_of_source + 2) &&
         quotient(counts_.typical_of_target, counts_.pieces) > 0.05;
}

std::optional<Diagnostic> Familiarity::judge(const std::string& origin) const {
  const auto named = [](const std::string& language) {
    return language.empty() ? "" : " (" + language + ")";
  };
  const bool is_target = is_in_target_language();
  const bool is_unseen = is_in_unseen_script();
  const bool is_fine = splits_too_finely();
  if (!is_target && !is_unseen && !is_fine) return std::nullopt;

  Diagnostic warning = Diagnostic::warning(
      "unfamiliar-input",
      is_target && !is_unseen
          ? "the input looks like the model's target language" + named(info_.target_language)
          : "the input is unlike the text that the model was trained on");
  if (is_unseen) {
    warning = warning.at(origin, fmt::format("{} of the pieces stand for characters that the model never saw",
                                             format_share(quotient(counts_.unknown, counts_.pieces))));
  } else if (is_target) {
    warning = warning.at(origin, fmt::format("has {} typical of the target language, and {} of the source",
                                             format_count(counts_.typical_of_target, "piece"),
                                             format_count(counts_.typical_of_source)));
  }
  if (is_fine) {
    warning = warning
                  .at(origin, fmt::format("splits into {:.0f} pieces for 100 bytes",
                                          100 * quotient(counts_.pieces, counts_.bytes)))
                  .at("the model", fmt::format("its training source split into {:.0f}",
                                               100 * info_.text.source_pieces_per_byte));
  }
  return warning.fixed_by(fmt::format(
      "give text in the model's source language{}, or use another model; if both are right, add --allow "
      "unfamiliar-input",
      named(info_.source_language)));
}

}  // namespace verto::translate
