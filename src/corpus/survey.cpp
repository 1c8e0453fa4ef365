#include "corpus/survey.h"

#include <fmt/format.h>

#include "base/hash.h"
#include "base/text.h"
#include "corpus/alignment.h"
#include "corpus/encoding_check.h"

namespace verto {

// The lines of one side that bear marks of pieces.
struct MarkedLines {
  struct Tally {
    std::int64_t lines = 0;
    std::int64_t first_line = 0;
    std::string first_text;
  };
  Tally sentencepiece;
  Tally bpe;

  void add(std::string_view text, std::int64_t line) {
    const PieceMarks marks = piece_marks(text);
    if (marks == PieceMarks::none) return;
    Tally& tally = marks == PieceMarks::bpe ? bpe : sentencepiece;
    if (tally.lines++ == 0) tally = {1, line, quote(text)};
  }

  // SentencePiece marks every line. BPE marks only lines with a rare word.
  [[nodiscard]] PieceMarks verdict(std::int64_t lines) const {
    if (sentencepiece.lines * 2 > lines) return PieceMarks::sentencepiece;
    if (bpe.lines * 2 > lines || (bpe.lines >= 3 && bpe.lines * 20 > lines)) return PieceMarks::bpe;
    return PieceMarks::none;
  }

  [[nodiscard]] Diagnostic refusal(PieceMarks marks, std::string_view side, const std::string& file,
                                   std::int64_t lines) const {
    const bool is_bpe = marks == PieceMarks::bpe;
    const Tally& tally = is_bpe ? bpe : sentencepiece;
    return Diagnostic::error("pretokenized", fmt::format("the {} text is already split into pieces", side))
        .at(file, fmt::format("{} of {} bear {}", format_count(tally.lines), format_count(lines, "line"),
                              is_bpe ? "the @@ marks of BPE" : "the ▁ marks of SentencePiece"))
        .at(fmt::format("{}:{}", file, tally.first_line), tally.first_text)
        .fixed_by(is_bpe
                      ? "give raw text; to undo the pieces: sed -E 's/@@( |$)//g'"
                      : "give raw text; to undo the pieces: sed '/▁/{s/ //g; s/▁/ /g; s/^ //}'. Or name the "
                        "model that made them in tokenizer.source_model and tokenizer.target_model");
  }
};

struct CorpusSurvey::State {
  CorpusNames names;
  DropCounts counts;
  Hasher content;
  EncodingCheck encoding;
  AlignmentCheck alignment;
  MarkedLines source_marks;
  MarkedLines target_marks;
  std::int64_t same_text = 0;
};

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
  state.encoding.add(pair);
  state.alignment.add(pair.source, pair.target, pair.line);
  if (verdict) return verdict;
  state.content.add_field(pair.source).add_field(pair.target);
  state.source_marks.add(pair.source, pair.line);
  state.target_marks.add(pair.target, pair.line);
  if (pair.source == pair.target) ++state.same_text;
  return std::nullopt;
}

void CorpusSurvey::report(Findings& findings) const {
  const CorpusNames& names = state_->names;
  state_->encoding.report(names, findings);
  if (const std::optional<Slip> slip = state_->alignment.certain_slip()) {
    findings.add(
        Diagnostic::warning("misaligned", fmt::format("the sides of {} seem out of step from about line {}",
                                                      names.key, slip->line))
            .at(fmt::format("{}:{}", names.source_file, slip->line), describe_slip(*slip))
            .fixed_by(fmt::format("read {} around that line, and restore what is missing or remove "
                                  "what is extra",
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

PiecedSides CorpusSurvey::pieced_sides() const {
  return {state_->source_marks.verdict(counts().kept), state_->target_marks.verdict(counts().kept)};
}

void CorpusSurvey::report_pieces(PiecedSides refused, Findings& findings) const {
  if (refused.source != PieceMarks::none) {
    findings.add(state_->source_marks.refusal(refused.source, "source", names().source_file, counts().kept));
  }
  if (refused.target != PieceMarks::none) {
    findings.add(state_->target_marks.refusal(refused.target, "target", names().target_file, counts().kept));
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

}  // namespace verto
