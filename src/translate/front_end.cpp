#include "translate/front_end.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <utility>

#include "common/sentence.h"
#include "common/text.h"
#include "model/tags.h"
#include "translate/casing.h"
#include "translate/line_text.h"
#include "translate/piece_kinds.h"

namespace verto::translate {
namespace {

// A model that saw several sentences in this share of its sources takes them together, with their context.
constexpr double often_several_sentences = 0.2;

void add_copy(std::string_view text, SourceLine& line, bool follows_sentence = false) {
  if (!text.empty())
    line.segments.push_back({.copied = std::string(text), .follows_sentence = follows_sentence});
}

std::string_view without_outer_spaces(std::string_view text) {
  std::size_t first = text.size();
  std::size_t last = first;
  for (std::size_t end = 0; end < text.size();) {
    const std::size_t start = end;
    if (u_isUWhiteSpace(next_code_point(text, end)) != 0) continue;
    first = std::min(first, start);
    last = end;
  }
  return text.substr(first, last - first);
}

}  // namespace

FrontEnd::FrontEnd(tokenizer::Tokenizer tokenizer, const model::ModelInfo& info)
    : tokenizer_(std::move(tokenizer)),
      info_(info),
      limits_(info.text, info.architecture.learned_positions),
      splitter_(info.source_language, info.text.abbreviations) {}

// A tag that the model does not have may be one that it learnt as text. That is returned, to start each part.
std::string FrontEnd::take_tag(std::string_view& text, SourceLine& line) const {
  const std::string_view tag = leading_tag(text);
  if (tag.empty()) return {};
  const std::string_view written = text.substr(0, text.find_first_not_of(' ', tag.size()));
  text.remove_prefix(written.size());
  if (!info_.tags.contains(model::tag_name(tag))) return std::string(written);
  line.tag = model::tag_name(tag);
  return {};
}

SourceLine FrontEnd::read_as_written(std::string_view line) const {
  SourceLine result;
  line = trim_sentence(line);
  const std::string opening = take_tag(line, result);
  result.segments.push_back({tokenizer_.encode(opening + std::string(line), Side::source)});
  result.pieces = std::ssize(result.segments.front().ids);
  return result;
}

SourceLine FrontEnd::read(std::string_view line, Split split) const {
  SourceLine result;
  if (is_blank(line)) return result;
  if (split == Split::automatic) split = info_.search.split;
  std::string_view rest = line;
  const std::string opening = take_tag(rest, result);
  if (is_blank(rest)) rest = line;
  while (!rest.empty()) {
    const std::size_t tab = split == Split::never ? std::string_view::npos : rest.find('\t');
    const std::string_view cell = rest.substr(0, tab == std::string_view::npos ? tab : tab + 1);
    const std::string_view text = without_outer_spaces(cell);
    const auto start = static_cast<std::size_t>(text.data() - cell.data());
    add_copy(cell.substr(0, start), result);
    add_cell(text, split, opening, result);
    add_copy(cell.substr(start + text.size()), result);
    rest.remove_prefix(cell.size());
  }
  return result;
}

void FrontEnd::add_cell(std::string_view cell, Split split, const std::string& opening,
                        SourceLine& line) const {
  std::string storage;
  const std::string_view text = tokenizer::normalize(cell, Side::source, tokenizer_.normalization(), storage);
  if (!has_words(text)) {
    add_copy(cell, line);
    return;
  }
  const bool stays_whole =
      split == Split::never ||
      (split == Split::automatic && info_.text.multi_sentence_share >= often_several_sentences &&
       std::ssize(tokenizer_.encode(text)) <= limits_.trained());
  const char* last_end = text.data();
  for (const std::string_view sentence : stays_whole ? std::vector{text} : splitter_.split(text)) {
    const std::string_view gap(last_end, sentence.data());
    if (gap.size() > 1) add_copy(gap, line);
    add_sentence(sentence, split, opening, last_end != text.data() && gap.size() <= 1, line);
    last_end = sentence.data() + sentence.size();
  }
}

void FrontEnd::add_sentence(std::string_view sentence, Split split, const std::string& opening,
                            bool follows_sentence, SourceLine& line) const {
  if (const std::string_view marker = list_marker(sentence); split != Split::never && !marker.empty()) {
    add_copy(marker, line, std::exchange(follows_sentence, false));
    sentence.remove_prefix(marker.size());
  }
  const Casing casing = casing_of(sentence);
  const TokenIds ids =
      !has_words(sentence) ? TokenIds()
      : casing == Casing::ordinary
          ? tokenizer_.encode(sentence)
          : tokenizer_.encode(in_familiar_case(sentence, casing, tokenizer_, info_.source_language));
  if (ids.empty()) {
    add_copy(sentence, line, follows_sentence);
    return;
  }
  line.pieces += std::ssize(ids);
  line.bytes += std::ssize(sentence);
  const bool is_cut = split != Split::never && std::ssize(ids) > limits_.sentence();
  for (std::span<const TokenId> rest = ids; !rest.empty(); follows_sentence = true) {
    const std::span<const TokenId> part = rest.first(is_cut ? best_cut(rest) : rest.size());
    rest = rest.subspan(part.size());
    if (const std::string text = is_cut ? tokenizer_.decode(part) : ""; is_cut && !has_words(text)) {
      if (has_visible_text(text))
        add_copy(text, line, follows_sentence && tokenizer_.piece(part.front()).starts_with(word_start_mark));
      continue;
    }
    TokenIds source = opening.empty() ? TokenIds() : tokenizer_.encode(opening);
    source.insert(source.end(), part.begin(), part.end());
    line.segments.push_back({std::move(source), "", casing == Casing::capitals, follows_sentence});
  }
}

// How many of the ids make the next part of a sentence that is too long.
std::int64_t FrontEnd::best_cut(std::span<const TokenId> ids) const {
  const std::int64_t size = std::ssize(ids);
  const std::int64_t most = limits_.trained();
  if (size <= most) return size;
  // The latest of the best places, such that neither this part nor the rest is a mere scrap.
  const std::int64_t least = (most + 1) / 2;
  std::int64_t end = std::min(most, size - least);
  for (std::int64_t place = end - 1; place >= least; --place) {
    if (cut_quality(ids[place - 1], ids[place]) > cut_quality(ids[end - 1], ids[end])) end = place;
  }
  // A character spelled in bytes stays whole, even if the part grows by the three that may remain.
  for (int byte = 0; byte < 3 && end < size && is_continuation_piece(tokenizer_.piece(ids[end])); ++byte)
    ++end;
  return end;
}

// Higher is better.
int FrontEnd::cut_quality(TokenId before, TokenId after) const {
  const std::int32_t last = last_code_point(tokenizer_.decode({&before, 1}));
  if (!tokenizer_.piece(after).starts_with(word_start_mark) && !needs_no_space(last)) return 0;
  if (u_hasBinaryProperty(last, UCHAR_S_TERM) != 0) return 3;
  return u_hasBinaryProperty(last, UCHAR_TERMINAL_PUNCTUATION) != 0 ? 2 : 1;
}

}  // namespace verto::translate
