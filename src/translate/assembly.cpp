#include "translate/assembly.h"

#include <algorithm>

#include <cmath>
#include "common/sentence.h"
#include "common/text.h"
#include "translate/casing.h"
#include "translate/line_text.h"
#include "translate/markup/words.h"
#include "translate/restoring/restorer.h"
#include "translate/restoring/result_checks.h"

namespace verto::translate {
namespace {

// The prefix stays as it was given, even where the tokenizer would normalize it or has no piece for it.
std::string text_of(const search::Hypothesis& hypothesis, const Prefix& prefix,
                    const tokenizer::Tokenizer& target) {
  std::string text = target.decode(hypothesis.tokens);
  if (!prefix.ids.empty()) {
    const std::string spelled = target.decode(prefix.ids);
    if (text.starts_with(spelled)) text.replace(0, spelled.size(), prefix.text);
  }
  // Bytes can spell control characters, and tabs part the cells of a line.
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' '; }, ' ');
  return as_text(trim_sentence(text));
}

std::string with_references(std::string text, const SourceLine& source) {
  if (source.references.empty()) return text;
  std::string written;
  for (const std::string_view character : characters_of(text)) {
    const auto reference = source.references.find(std::string(character));
    written += reference == source.references.end() ? character : reference->second;
  }
  return written;
}

// The memory's translation, within the tags that surround the source.
RichText remembered_text(const Segment& segment, const SourceLine& line) {
  RichText runs = with_codes(segment.source);
  const auto first = std::ranges::find_if(runs, &Inline::is_content);
  const auto last =
      std::max(first, std::ranges::find_if(runs.rbegin(), runs.rend(), &Inline::is_content).base());
  runs.insert(runs.erase(first, last),
              {.kind = Inline::Kind::literal, .text = with_references(*segment.remembered, line)});
  return runs;
}

void append_segment(RichText& line, const Segment& segment, RichText runs) {
  const auto has_text = [](const Inline& run) { return !run.text.empty() && run.is_content(); };
  const auto last = std::find_if(line.rbegin(), line.rend(), has_text);
  const auto first = std::ranges::find_if(runs, has_text);
  if (segment.follows_sentence && last != line.rend() && !needs_no_space(last_code_point(last->text)) &&
      (first == runs.end() || !needs_no_space(first_code_point(first->text))))
    append_text(line, " ");
  std::ranges::move(runs, std::back_inserter(line));
}

// Drops the spaces that stood in for gaps, and writes characters as the source did. The ranges of `sentences`
// count runs before, and code points after.
RichText in_final_form(RichText runs, const SourceLine& source, std::vector<FlaggedSentence>& sentences) {
  std::vector<std::int64_t> offsets{0};  // [runs + 1], if there are sentences
  const auto count = [&](const Inline& run) {
    if (!sentences.empty()) offsets.push_back(offsets.back() + std::ssize(characters_of(run.spelling())));
  };
  // Several control characters end a line for some readers.
  const std::string_view kept = source.keeps_line_breaks ? "\t\r\n" : "\t";
  const auto is_unwanted = [&](unsigned char byte) {
    return byte < ' ' && kept.find(static_cast<char>(byte)) == std::string_view::npos;
  };
  RichText all;
  bool drops_space = false;
  for (Inline& run : runs) {
    drops_space = drops_space || run.takes_space;
    if (run.kind != Inline::Kind::text) {
      count(run);
      all.push_back(std::move(run));
      continue;
    }
    if (std::exchange(drops_space, false) && run.text.starts_with(' ')) run.text.erase(0, 1);
    std::ranges::replace_if(run.text, is_unwanted, ' ');
    run.text = with_references(std::move(run.text), source);
    count(run);
    if (run.origin.size() > 0) {
      all.push_back(std::move(run));
    } else {
      append_text(all, run.text);
    }
  }
  for (FlaggedSentence& sentence : sentences) {
    sentence.begin = offsets[sentence.begin];
    sentence.end = offsets[sentence.end];
  }
  return all;
}

std::vector<WordLink> links_of(const RichText& runs, std::span<const Span> places) {
  std::vector<WordLink> links;
  std::int64_t end = 0;
  for (const Inline& run : runs) {
    const std::int64_t begin = std::exchange(end, end + std::ssize(characters_of(run.spelling())));
    if (run.origin.size() == 0 || run.origin.end > places.size()) continue;
    links.push_back({static_cast<std::int64_t>(places[run.origin.begin].begin),
                     static_cast<std::int64_t>(places[run.origin.end - 1].end), begin, end});
  }
  return links;
}

RichText restored_segment(const Assembler& assembler, const PreparedLine& line, const Segment& segment,
                          const search::SearchInput& input, const search::Hypothesis& hypothesis,
                          std::set<std::string>& flags) {
  std::string written = text_of(hypothesis, line.prefix, assembler.target);
  if (segment.is_in_capitals && line.prefix.ids.empty())
    written = in_capitals(written, assembler.info.target_language);
  check_result(segment, hypothesis, written, assembler.info.text.length_ratio, flags);
  if (std::ranges::count(hypothesis.tokens, assembler.target.unknown_id()) > 0)
    flags.insert("character-missing");
  const WordAligner align = [&](std::span<const Span> source_words, std::span<const Span> target_words) {
    const std::vector<Span> pieces = locate_pieces(written, hypothesis.tokens, assembler.target);
    return align_words(assembler.attention(input, hypothesis.tokens),
                       std::ranges::search(input.source, segment.ids).begin() - input.source.begin(),
                       {segment.source.text, segment.pieces, source_words}, {written, pieces, target_words});
  };
  return restore(
      segment, written, align,
      {*assembler.front_end.aids(), assembler.front_end.number_rules(), line.source.is_protected, flags});
}

const search::Hypothesis& at_rank(const search::Ranking& ranking, std::size_t rank) {
  return ranking[std::min(rank, ranking.size() - 1)];
}

}  // namespace

TranslatedLine Assembler::assemble(const PreparedLine& line, std::span<const search::SearchInput> inputs,
                                   std::span<const search::Ranking> parts) const {
  TranslatedLine result{{.parts = std::ssize(parts)}};
  Translation& translation = result.translation;
  std::size_t ranks = 1;
  for (const search::Ranking& part : parts) {
    const search::Hypothesis& best = part.front();
    if (best.tokens.empty()) return {{.score = best.log_probability, .parts = translation.parts}};
    translation.piece_count += std::ssize(best.tokens);
    translation.reached_limit = translation.reached_limit || best.reached_limit;
    ranks = std::max(ranks, part.size());
  }

  for (std::size_t rank = 0; rank < ranks; ++rank) {
    RichText runs;
    std::vector<FlaggedSentence> flagged;
    search::Hypothesis sum{.log_probability = 0};
    std::size_t part = 0;
    std::size_t characters = 0;  // the significant ones of the source so far
    for (const Segment& segment : line.source.segments) {
      RichText restored;
      std::set<std::string> flags;
      if (segment.ids.empty()) {
        restored = segment.remembered ? remembered_text(segment, line.source) : with_codes(segment.source);
      } else {
        const search::Hypothesis& hypothesis = at_rank(parts[part], rank);
        restored = restored_segment(*this, line, segment, inputs[part++], hypothesis, flags);
        sum.log_probability += hypothesis.log_probability;
        sum.length += hypothesis.length;
      }
      if (!line.source.places.empty()) {
        for (Inline& run : restored)
          run.origin = {run.origin.begin + characters, run.origin.end + characters};
        characters += significant_before(segment.source, std::string::npos);
      }
      const std::int64_t added = std::ssize(restored);
      append_segment(runs, segment, std::move(restored));
      if (!flags.empty())
        flagged.push_back({std::ssize(runs) - added, std::ssize(runs), {flags.begin(), flags.end()}});
    }
    runs = in_final_form(std::move(runs), line.source, flagged);
    const double score =
        parts.empty() ? 0 : search::normalized_score(sum.log_probability, sum.length, length_penalty);
    if (rank > 0) {
      translation.alternatives.push_back({spelling_of(runs), score});
      continue;
    }
    translation.text = spelling_of(runs);
    translation.score = score;
    translation.confidence =
        parts.empty() ? 1 : std::exp(search::normalized_score(sum.log_probability, sum.length, 1));
    std::set<std::string> flags;
    for (const FlaggedSentence& sentence : flagged)
      flags.insert(sentence.flags.begin(), sentence.flags.end());
    translation.flags.assign(flags.begin(), flags.end());
    translation.flagged_sentences = std::move(flagged);
    if (!line.source.places.empty()) translation.alignment = links_of(runs, line.source.places);
    result.runs = std::move(runs);
  }
  return result;
}

}  // namespace verto::translate
