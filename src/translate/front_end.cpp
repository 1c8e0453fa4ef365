#include "translate/front_end.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <utility>

#include "common/sentence.h"
#include "common/text.h"
#include "model/tags.h"
#include "translate/line_text.h"
#include "translate/model_input.h"
#include "translate/piece_kinds.h"

namespace verto::translate {
namespace {

// A model that saw several sentences in this share of its sources takes them together, with their context.
constexpr double often_several_sentences = 0.2;

void add_copy(MarkedText text, SourceLine& line, bool follows_sentence = false) {
  if (!text.text.empty() || !text.codes.empty())
    line.segments.push_back({.source = std::move(text), .follows_sentence = follows_sentence});
}

// Passes the spaces up to `end`. Returns true if they are left to the target's script, and otherwise copies
// them.
bool skip_gap(MarkedCutter& cutter, std::size_t end, SourceLine& line) {
  const bool is_plain =
      end - cutter.position() <= 1 && (end == cutter.position() || !cutter.has_code_by(end - 1));
  MarkedText gap = cutter.take_until(end);
  if (is_plain && gap.codes.empty()) return true;
  add_copy(std::move(gap), line);
  return false;
}

// A character is written as a reference if the line never has it otherwise. Among tags, so are & and <.
std::map<std::string, std::string> references_of(const RichText& runs) {
  std::map<std::string, std::string> references;
  for (const Inline& run : runs) {
    if (!run.written.empty()) references[run.text] = run.written;
    if (run.text.starts_with("</") || run.text.ends_with("/>"))
      references.insert({{"&", "&amp;"}, {"<", "&lt;"}});
  }
  std::erase_if(references, [&](const auto& reference) {
    return std::ranges::any_of(runs, [&](const Inline& run) {
      return run.kind == Inline::Kind::text && run.written.empty() &&
             run.text.find(reference.first) != std::string::npos;
    });
  });
  return references;
}

// A translation that has lost a placeholder is no use.
const std::string* recalled(const Memory& memory, const RichText& runs) {
  const std::string* known = memory.is_empty() ? nullptr : memory.find(spelling_of(runs));
  const auto is_lost = [&](const Inline& run) {
    return run.kind == Inline::Kind::literal && run.text.find_first_of("%{$") == 0 &&
           known->find(run.text) == std::string::npos;
  };
  // Numbering the arguments is how a translation changes their order.
  return known != nullptr && known->find("%1$") == std::string::npos && std::ranges::any_of(runs, is_lost)
             ? nullptr
             : known;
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

FrontEnd::FrontEnd(tokenizer::TokenizerPair tokenizers, const model::ModelInfo& info,
                   std::shared_ptr<const Aids> aids)
    : tokenizers_(std::move(tokenizers)),
      info_(info),
      aids_(std::move(aids)),
      limits_(info.text, info.architecture.learned_positions),
      splitter_(info.source_language, info.text.abbreviations),
      number_rules_(info.source_language, info.target_language) {}

// A tag that the model does not have may be one that it learnt as text. That is returned, to start each part.
std::string FrontEnd::take_tag(std::string_view& text, SourceLine& line) const {
  const std::string_view tag = leading_tag(text);
  if (tag.empty()) return {};
  const std::string_view written = text.substr(0, text.find_first_not_of(' ', tag.size()));
  text.remove_prefix(written.size());
  const std::string name = model::tag_name(tag);
  const auto names_language = [&](const model::LanguageMark& mark) {
    return mark.source_language.empty() && mark.target_language == name;
  };
  if (!info_.tags.contains(name) && std::ranges::none_of(info_.marks, names_language))
    return std::string(written);
  (info_.tags.contains(name) ? line.tag : line.target_language) = name;
  return {};
}

SourceLine FrontEnd::read_as_written(std::string_view line) const {
  SourceLine result;
  line = trim_sentence(line);
  const std::string opening = take_tag(line, result);
  result.segments.push_back({.ids = tokenizers_.source.encode(opening + std::string(line), Side::source)});
  result.pieces = std::ssize(result.segments.front().ids);
  return result;
}

SourceLine FrontEnd::read(std::string_view line, Split split, bool may_protect) const {
  Reading reading{split,
                  "",
                  {.is_protected = may_protect && aids_->protector,
                   .keeps_line_breaks = may_protect && aids_->keeps_line_breaks}};
  if (is_blank(line) && (!reading.line.keeps_line_breaks || line.find('\n') == std::string_view::npos))
    return {};
  std::string_view rest = line;
  reading.opening = take_tag(rest, reading.line);
  if (is_blank(rest)) rest = line;
  add_runs({{.text = std::string(rest)}}, reading);

  const std::size_t tag_length = characters_of(line.substr(0, line.size() - rest.size())).size();
  for (Span& place : reading.line.places) place = {place.begin + tag_length, place.end + tag_length};
  return std::move(reading.line);
}

SourceLine FrontEnd::read(const RichText& passage, Split split) const {
  Reading reading{split, "", {.is_protected = aids_->protector.has_value()}};
  add_runs(passage, reading);
  return std::move(reading.line);
}

void FrontEnd::add_runs(RichText runs, Reading& reading) const {
  if (reading.split == Split::automatic) reading.split = info_.search.split;
  SourceLine& line = reading.line;
  const bool is_bare = runs.size() == 1 && without_outer_spaces(runs.front().text) == runs.front().text;
  if (line.is_protected) {
    runs = aids_->protector->protect(runs, [&](std::string_view sign) {
      return tokenizers_.source.unknown_text(sign).empty() && tokenizers_.target.unknown_text(sign).empty();
    });
  }
  if (const std::string* known = is_bare ? recalled(*aids_->memory, runs) : nullptr)
    return line.segments.push_back({.remembered = *known});
  if (line.is_protected) line.references = references_of(runs);
  settle_kinds(runs);
  if (aids_->aligns) line.places = significant_places(runs);

  const std::string cell_ends =
      std::string(reading.split == Split::never ? "" : "\t") + (line.keeps_line_breaks ? "\n" : "");
  for (auto start = runs.begin(); start != runs.end();) {
    const auto wall = std::ranges::find(start, runs.end(), Inline::Kind::wall, &Inline::kind);
    MarkedCutter cutter(set_codes_aside({start, wall}));
    const std::string_view all = cutter.text();
    do {
      const std::size_t cell_end = all.find_first_of(cell_ends, cutter.position());
      const std::size_t end = cell_end == std::string_view::npos ? all.size() : cell_end + 1;
      const std::string_view text = without_outer_spaces(Span{cutter.position(), end}.of(all));
      add_copy(cutter.take_until(text.data() - all.data()), line);
      add_cell(cutter.take_until(cutter.position() + text.size()), reading);
      add_copy(cutter.take_until(end), line);
    } while (cutter.position() < all.size());
    if (wall == runs.end()) break;
    add_copy({"", {{Code::Role::mark, 0, {*wall}}}}, line);
    start = wall + 1;
  }
}

void FrontEnd::add_cell(MarkedText cell, Reading& reading) const {
  if (cell.text.empty()) return add_copy(std::move(cell), reading.line);
  MarkedCutter cutter(normalized(cell, tokenizers_.source.normalization()));
  const std::string_view text = cutter.text();
  if (!has_words(text)) return add_copy(std::move(cell), reading.line);

  const bool stays_whole =
      reading.split == Split::never ||
      (reading.split == Split::automatic && info_.text.multi_sentence_share >= often_several_sentences &&
       std::ssize(tokenizers_.source.encode(text)) <= limits_.trained());
  for (const std::string_view sentence : stays_whole ? std::vector{text} : splitter_.split(text)) {
    const auto start = static_cast<std::size_t>(sentence.data() - text.data());
    bool follows_sentence = start > 0 && skip_gap(cutter, start, reading.line);
    if (const std::string_view marker = list_marker(sentence);
        reading.split != Split::never && !marker.empty())
      add_copy(cutter.take_until(start + marker.size()), reading.line,
               std::exchange(follows_sentence, false));
    add_sentence(cutter.take_until(start + sentence.size()), follows_sentence, reading);
  }
  add_copy(cutter.take_until(text.size()), reading.line);
}

void FrontEnd::add_sentence(MarkedText sentence, bool follows_sentence, Reading& reading) const {
  Segment segment{.source = std::move(sentence), .follows_sentence = follows_sentence};
  const std::string& text = segment.source.text;
  if (has_words(text) && !recall(segment)) {
    segment.numbers = number_rules_.numbers_in(text);

    encode_sentence(segment, tokenizers_, info_.source_language, *aids_->glossary, aids_->aligns);
  }
  if (segment.ids.empty()) return reading.line.segments.push_back(std::move(segment));
  reading.line.bytes += std::ssize(text);
  reading.line.pieces += std::ssize(segment.ids);
  if (reading.split == Split::never || std::ssize(segment.ids) <= limits_.sentence())
    return add_translated(std::move(segment), reading);
  if (segment.pieces.empty())
    encode_sentence(segment, tokenizers_, info_.source_language, *aids_->glossary, /*locates=*/true);
  add_parts(segment, reading);
}

void FrontEnd::add_parts(const Segment& sentence, Reading& reading) const {
  MarkedCutter cutter(sentence.source);
  for (Span ids; ids.end < sentence.ids.size();) {
    ids = {ids.end, ids.end + best_cut(std::span(sentence.ids).subspan(ids.end))};
    const std::size_t start =
        std::min(cutter.text().find_first_not_of(' ', cutter.position()), cutter.text().size());
    const bool is_spaced = start > cutter.position();
    const bool follows = ids.begin == 0 ? sentence.follows_sentence : skip_gap(cutter, start, reading.line);
    Segment part = take_part(sentence, ids, cutter);
    if (!has_words(part.source.text) && !has_words(tokenizers_.source.decode(part.ids))) {
      add_copy(std::move(part.source), reading.line, follows && (is_spaced || ids.begin == 0));
      continue;
    }
    part.follows_sentence = follows;
    part.numbers = number_rules_.numbers_in(part.source.text);
    add_translated(std::move(part), reading);
  }
}

void FrontEnd::add_translated(Segment segment, Reading& reading) const {
  const TokenIds opening = reading.opening.empty() ? TokenIds() : tokenizers_.source.encode(reading.opening);
  segment.ids.insert(segment.ids.begin(), opening.begin(), opening.end());
  if (!segment.pieces.empty()) segment.pieces.insert(segment.pieces.begin(), opening.size(), Span());
  reading.line.segments.push_back(std::move(segment));
}

// A memory holds text, so markup may only surround the sentence. The translation takes the place of all
// between.
bool FrontEnd::recall(Segment& segment) const {
  if (aids_->memory->is_empty()) return false;
  const RichText runs = with_codes(segment.source);
  const auto first = std::ranges::find_if(runs, &Inline::is_content);
  const auto last = std::ranges::find_if(runs.rbegin(), runs.rend(), &Inline::is_content).base();
  const RichText content(first, last);
  const auto is_tag = [](const Inline& run) {
    return run.is_markup() || run.kind == Inline::Kind::open || run.kind == Inline::Kind::close;
  };
  const std::string* known =
      std::ranges::any_of(content, is_tag) ? nullptr : recalled(*aids_->memory, content);
  if (known != nullptr) segment.remembered = *known;
  return known != nullptr;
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
  for (int byte = 0; byte < 3 && end < size && is_continuation_piece(tokenizers_.source.piece(ids[end]));
       ++byte)
    ++end;
  return end;
}

// Higher is better.
int FrontEnd::cut_quality(TokenId before, TokenId after) const {
  const std::int32_t last = last_code_point(tokenizers_.source.decode({&before, 1}));
  if (!tokenizers_.source.piece(after).starts_with(word_start_mark) && !needs_no_space(last)) return 0;
  if (u_hasBinaryProperty(last, UCHAR_S_TERM) != 0) return 3;
  return u_hasBinaryProperty(last, UCHAR_TERMINAL_PUNCTUATION) != 0 ? 2 : 1;
}

}  // namespace verto::translate
