#include "data/checks/survey.h"

#include <fmt/format.h>

#include "common/hash.h"
#include "common/io/encoding_check.h"
#include "common/sentence.h"
#include "common/text.h"
#include "data/checks/line_shift.h"
#include "tokenizer/pieces.h"

namespace verto::data {

struct CorpusSurvey::State {
  CorpusNames names;
  DropCounts counts;
  Hasher content;
  EncodingCheck source_encoding;  // also of a file that holds both sides
  EncodingCheck target_encoding;
  AlignmentCheck alignment;
  tokenizer::PieceCensus source_pieces;
  tokenizer::PieceCensus target_pieces;
  std::int64_t same_text = 0;
  std::int64_t tagged = 0;
  Evidence first_tagged;

  void add_encoding(const TextPair& pair);
  void report_encoding(const EncodingCheck& check, const std::string& file, Findings& findings) const;
};

void CorpusSurvey::State::add_encoding(const TextPair& pair) {
  if (names.source_file != names.target_file) {
    source_encoding.add(pair.source, pair.source_is_valid, pair.line);
    target_encoding.add(pair.target, pair.target_is_valid, pair.line);
  } else if (!pair.source_is_valid || (pair.target_is_valid && is_ascii(pair.target))) {
    source_encoding.add(pair.source, pair.source_is_valid, pair.line);
  } else {
    source_encoding.add(pair.target, pair.target_is_valid, pair.line);
  }
}

void CorpusSurvey::State::report_encoding(const EncodingCheck& check, const std::string& file,
                                          Findings& findings) const {
  if (check.is_misread()) {
    const bool is_mixed = source_encoding.reads_more_than_ascii() || target_encoding.reads_more_than_ascii();
    findings.add(check.refusal(file, names.encoding, names.key + ".encoding", is_mixed)
                     .at(names.encoding_origin, "is " + names.encoding));
  } else if (check.invalid_lines() > 0) {
    const auto [origin, fact] = check.first_invalid(file);
    findings.add(
        Diagnostic::note("invalid-text", fmt::format("dropping {} of {} with bytes that are not text",
                                                     format_count(check.invalid_lines(), "sentence"), file))
            .at(origin, fact)
            .fixed_by(fmt::format("to keep them, mend those lines or check {}.encoding", names.key)));
  }
}

CorpusSurvey::CorpusSurvey(CorpusNames names) : state_(std::make_unique<State>()) {
  state_->names = std::move(names);
}
CorpusSurvey::CorpusSurvey(CorpusSurvey&& other) noexcept = default;
CorpusSurvey& CorpusSurvey::operator=(CorpusSurvey&& other) noexcept = default;
CorpusSurvey::~CorpusSurvey() = default;

std::optional<DropReason> CorpusSurvey::add(const TextPair& pair) {
  State& state = *state_;
  const std::optional<DropReason> verdict = judge_text(pair);
  state.counts.count(verdict);
  if (pair.not_a_pair) return verdict;
  state.add_encoding(pair);
  state.alignment.add(pair.source, pair.target, pair.line);
  if (verdict) return verdict;
  state.content.add_field(pair.source).add_field(pair.target);
  state.source_pieces.add(pair.source, pair.line);
  state.target_pieces.add(pair.target, pair.line);
  if (pair.source == pair.target) ++state.same_text;
  if (!leading_tag(pair.source).empty() && state.tagged++ == 0)
    state.first_tagged = {fmt::format("{}:{}", state.names.source_file, pair.line), quote(pair.source)};
  return std::nullopt;
}

void CorpusSurvey::report(Findings& findings) const {
  const CorpusNames& names = state_->names;
  state_->report_encoding(state_->source_encoding, names.source_file, findings);
  state_->report_encoding(state_->target_encoding, names.target_file, findings);

  constexpr std::string_view other_way =
      "Or name the SentencePiece model that made them in tokenizer.source_model and tokenizer.target_model";
  for (const auto& refusal :
       {state_->source_pieces.refusal(names.source_file, "the source text is already split into pieces",
                                      other_way),
        state_->target_pieces.refusal(names.target_file, "the target text is already split into pieces",
                                      other_way)}) {
    if (refusal) findings.add(*refusal);
  }
  if (state_->tagged * 100 > state_->counts.kept) {
    findings.add(
        Diagnostic::error(
            "tag-in-text",
            fmt::format("the sources of {} start with tags, which would be learnt as text", names.key))
            .at(names.source_file, fmt::format("{} of {} have one", format_count(state_->tagged),
                                               format_count(state_->counts.kept, "pair")))
            .at(state_->first_tagged.origin, state_->first_tagged.fact)
            .fixed_by(fmt::format("take the tags out of the text, and give the pairs of each as a corpus of "
                                  "its own with the key tag, as in {}.tag: de",
                                  names.key)));
  }
  if (const std::optional<Slip> slip = state_->alignment.certain_slip()) {
    findings.add(Diagnostic::error(
                     "misaligned",
                     fmt::format("the sides of {} are out of step from about line {}", names.key, slip->line))
                     .at(fmt::format("{}:{}", names.source_file, slip->line), describe_slip(*slip))
                     .fixed_by(fmt::format("read {} around that line, and restore what is missing or remove "
                                           "what is extra; if the pairs are right, add misaligned to allow",
                                           names.files())));
  }
  // Names and numbers make a few pairs of any corpus the same on both sides.
  const std::int64_t same = state_->same_text;
  const std::int64_t pairs = state_->counts.kept;
  if (same * 2 > pairs || (same >= 10 && same * 5 > pairs)) {
    findings.add(
        Diagnostic::warning("same-text", fmt::format("the target of {} repeats its source", names.key))
            .at(names.files(), fmt::format("{} of {} have the same text on both sides", format_count(same),
                                           format_count(pairs, "pair")))
            .fixed_by("give the translations as the target, or the model will learn to copy"));
  }
}

const CorpusNames& CorpusSurvey::names() const {
  return state_->names;
}

const DropCounts& CorpusSurvey::counts() const {
  return state_->counts;
}

std::string CorpusSurvey::content_hash() const {
  return state_->content.digest();
}

}  // namespace verto::data
