#include "pipeline/prepare/raw_text.h"

#include <algorithm>

#include "data/filters/drops.h"
#include "tokenizer/pieces.h"

namespace verto::pipeline {
namespace {

constexpr int lines_to_judge_pieces = 1000;

// A tokenizer's own output can still hold the odd line with a character that it has no piece for.
constexpr double least_share_in_own_pieces = 0.9;

struct PieceVote {
  int lines = 0;
  int own = 0;

  void add(std::string_view line, const std::optional<tokenizer::Tokenizer>& tokenizer) {
    ++lines;
    if (tokenizer && tokenizer::piece_marks(line) == tokenizer::PieceMarks::sentencepiece &&
        tokenizer->text_of_pieces(line))
      ++own;
  }
  [[nodiscard]] bool is_carried() const { return own > 0 && own >= least_share_in_own_pieces * lines; }
};

// `storage` keeps the result alive.
std::string_view spelled_text(std::string_view line, const tokenizer::Tokenizer& tokenizer,
                              std::string& storage) {
  if (auto text = tokenizer.text_of_pieces(line)) {
    storage = std::move(*text);
  } else if (tokenizer::piece_marks(line) == tokenizer::PieceMarks::sentencepiece) {
    storage = tokenizer::join_pieces(line, tokenizer::PieceMarks::sentencepiece);
  } else {
    return line;
  }
  std::ranges::replace(storage, '\n', ' ');  // a byte piece can spell one, which a TextPair never holds
  constexpr std::string_view spacing = " \t\r";
  storage.erase(storage.find_last_not_of(spacing) + 1);
  storage.erase(0, storage.find_first_not_of(spacing));
  return storage;
}

class RawTextReader : public data::PairReader {
 public:
  RawTextReader(std::unique_ptr<data::PairReader> stored, const Corpus& corpus)
      : stored_(std::move(stored)),
        pieces_{corpus.source_pieces, corpus.target_pieces},
        forms_(corpus.normalization) {}

  std::optional<data::TextPair> next() override {
    std::optional<data::TextPair> pair = stored_->next();
    if (pair && pair->source_is_valid) pair->source = raw_text(pair->source, Side::source);
    if (pair && pair->target_is_valid) pair->target = raw_text(pair->target, Side::target);
    return pair;
  }

  [[nodiscard]] std::optional<double> fraction_read() const override { return stored_->fraction_read(); }

 private:
  std::string_view raw_text(std::string_view text, Side side) {
    const auto index = static_cast<std::size_t>(side);
    if (pieces_[index]) text = spelled_text(text, *pieces_[index], spelled_[index]);
    return forms_ ? tokenizer::normalize(text, side, (*forms_)[index], normalized_[index]) : text;
  }

  std::unique_ptr<data::PairReader> stored_;

  // Each by side.
  std::array<std::optional<tokenizer::Tokenizer>, 2> pieces_;
  std::optional<std::array<tokenizer::Normalization, 2>> forms_;
  std::array<std::string, 2> spelled_;
  std::array<std::string, 2> normalized_;
};

}  // namespace

void detect_own_pieces(Corpus& corpus, const std::optional<tokenizer::Tokenizer>& source,
                       const std::optional<tokenizer::Tokenizer>& target, const Config& config) {
  if (corpus.files != Corpus::Files::found || (!source && !target)) return;
  PieceVote source_vote;
  PieceVote target_vote;
  Findings().attempt([&] {
    const auto reader = data::open_corpus(corpus.options, config.data, corpus.names.key, config.origins);
    for (auto pair = reader->next(); pair && source_vote.lines < lines_to_judge_pieces;
         pair = reader->next()) {
      if (data::judge_text(*pair)) continue;
      source_vote.add(pair->source, source);
      target_vote.add(pair->target, target);
    }
  });
  if (source_vote.is_carried()) corpus.source_pieces = source;
  if (target_vote.is_carried()) corpus.target_pieces = target;
}

void report_own_pieces(const Corpus& corpus, Findings& findings) {
  Diagnostic note = Diagnostic::note("own-pieces", "the text is already in this run's pieces")
                        .fixed_by("nothing is needed: it is read as the raw text that the pieces spell");
  if (corpus.source_pieces) note = note.at(corpus.names.source_file, "holds the source tokenizer's pieces");
  if (corpus.target_pieces) note = note.at(corpus.names.target_file, "holds the target tokenizer's pieces");
  if (!note.evidence.empty()) findings.add(note);
}

void preview_corpus(Corpus& corpus, const Config& config, Findings& findings) {
  if (corpus.files != Corpus::Files::found) return;
  Findings().attempt([&] {
    const auto reader = data::open_corpus(corpus.options, config.data, corpus.names.key, config.origins);
    corpus.preview.columns = reader->columns().description;
    if (reader->columns().doubt) findings.add(*reader->columns().doubt);
    std::optional<data::TextPair> pair = reader->next();
    for (int passed = 0; pair && data::judge_text(*pair) && passed < lines_to_judge_pieces; ++passed)
      pair = reader->next();
    if (!pair) return;
    corpus.preview.source = pair->source;
    corpus.preview.target = pair->target;
    if (corpus.awaits_translation) corpus.preview.source = corpus.preview.target = "";
  });
}

std::unique_ptr<data::PairReader> open_raw_text(const Corpus& corpus, const Config& config) {
  return std::make_unique<RawTextReader>(
      data::open_corpus(corpus.options, config.data, corpus.names.key, config.origins), corpus);
}

}  // namespace verto::pipeline
