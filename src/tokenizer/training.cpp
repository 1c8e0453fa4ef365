#include "tokenizer/training.h"

#include <fmt/format.h>
#include <sentencepiece_trainer.h>

#include <algorithm>
#include <cmath>

#include "common/text.h"
#include "tokenizer/library.h"
#include "tokenizer/model_proto.h"
#include "tokenizer/training_sample.h"

namespace verto::tokenizer {
namespace {

constexpr std::int64_t largest_size = 1'000'000;

// SentencePiece may give fewer pieces than asked for.
Tokenizer learn_up_to(const TrainingSample& training_sample, TokenizerType type, std::int64_t size) {
  silence_sentencepiece();
  const std::unordered_map<std::string, std::string> settings = {
      {"model_type", type == TokenizerType::bpe ? "bpe" : "unigram"},
      {"vocab_size", std::to_string(size)},
      {"hard_vocab_limit", "false"},
      {"normalization_rule_name", "identity"},
      {"byte_fallback", "true"},
      {"character_coverage", "1"},
      {"num_threads", "4"},  // sums are split by thread, so scores depend on this number
  };
  std::string model;
  if (!sentencepiece::SentencePieceTrainer::Train(settings, training_sample.lines, &model).ok()) {
    throw Error(Diagnostic::error("tokenizer-failed", "SentencePiece could not learn from this text")
                    .fixed_by("train a model with spm_train, and give it as tokenizer.source_model and "
                              "tokenizer.target_model"),
                Cause::system);
  }
  return Tokenizer::from_bytes(std::move(model), "the trained tokenizer");
}

// Exactly `size` pieces, or else the most that the text can give.
Tokenizer learn_exactly(const TrainingSample& training_sample, TokenizerType type, std::int64_t size) {
  Tokenizer tokenizer = learn_up_to(training_sample, type, size);
  if (tokenizer.size() == size || type == TokenizerType::bpe) return tokenizer;
  // A round of unigram pruning can overshoot, which would leave holes among the sizes that work.
  const Tokenizer unpruned = learn_up_to(training_sample, type, largest_size);
  return Tokenizer::from_bytes(without_least_likely_pieces(unpruned.model_bytes(), size),
                               "the trained tokenizer");
}

// Grows with the square root of the text, as the number of distinct words roughly does: 8,000 for 4 MB.
// A large alphabet, as of Chinese, still leaves room for longer pieces.
std::int64_t fitted_size(const TokenizerText& text, const TrainingSample& training_sample) {
  const double root = std::sqrt(training_sample.corpus_bytes);
  const std::int64_t by_text = std::llround(4 * root / 500) * 500;
  const std::int64_t by_alphabet = (training_sample.least_size() + std::llround(2 * root) + 99) / 100 * 100;
  return std::min(std::max(by_text, by_alphabet),
                  std::max(text.most_pieces, (training_sample.least_size() + 2000) / 500 * 500));
}

// Real text gives at least two pieces for every three distinct words, so one is safe. A small text is quick
// to try anyway.
bool is_in_doubt(const TrainingSample& training_sample, std::int64_t size) {
  return training_sample.corpus_bytes < 100'000 ||
         size - training_sample.least_size() > count_distinct_words(training_sample) / 3;
}

// A limit on vocab_size, and the text that sets it.
struct Bound {
  std::int64_t size = 0;
  const TokenizerText* text = nullptr;
  std::optional<std::int64_t> safe_size;  // for an upper bound that varies from one training to the next
};

Evidence needs_at_least(const Bound& least) {
  return {least.text->name,
          fmt::format("needs at least {} pieces: {} for its characters, 256 for bytes and 3 markers",
                      least.size, least.size - reserved_pieces)};
}

Evidence gives_at_most(const Bound& most) {
  const std::string sentences = format_count(std::ssize(most.text->sentences), "sentence");
  if (!most.safe_size)
    return {most.text->name, fmt::format("gives at most {} pieces from {}", most.size, sentences)};
  return {most.text->name,
          fmt::format("gives fewer from {}; {} pieces hold each of its words", sentences, *most.safe_size)};
}

Diagnostic unreachable_size(std::int64_t wanted, const Origins& origins, const Bound& least,
                            const Bound& most) {
  Diagnostic problem =
      wanted < least.size
          ? Diagnostic::error("vocab-too-small",
                              "the text has more characters than the vocabulary has room for")
          : Diagnostic::error("vocab-too-large", "the text is too small for so large a vocabulary");
  problem = problem.at(origins.of("tokenizer.vocab_size"), fmt::format("is {}", wanted));
  const bool no_size_suits_both = most.size < least.size;
  if (wanted < least.size || no_size_suits_both) problem.evidence.push_back(needs_at_least(least));
  if (wanted > most.size || no_size_suits_both) problem.evidence.push_back(gives_at_most(most));
  if (no_size_suits_both) {
    return problem.fixed_by("no one size suits both sides: set tokenizer.vocab_size to auto, which fits each",
                            {"tokenizer.vocab_size=auto"});
  }
  const std::int64_t size =
      wanted < least.size ? least.size : std::max(least.size, most.safe_size.value_or(most.size));
  return problem.fixed_by(
      fmt::format("set tokenizer.vocab_size to {} or {}, or leave it out to have it fitted", size,
                  size > wanted ? "more" : "less"),
      {fmt::format("tokenizer.vocab_size={}", size)});
}

enum class Effort { train, check };

// Throws Error unless every text can give the size asked for.
std::vector<Tokenizer> reach_size(std::span<const TokenizerText> texts, const TokenizerOptions& options,
                                  const Origins& origins, Effort effort) {
  const std::int64_t wanted = options.vocab_size.value();
  std::vector<TrainingSample> training_samples;
  Bound least;
  for (const TokenizerText& text : texts) {
    training_samples.push_back(make_training_sample(text, options));
    if (training_samples.back().least_size() > least.size)
      least = {training_samples.back().least_size(), &text};
  }
  // When the size is too small, it remains to learn whether the fix would suit every text.
  const std::int64_t size = std::max(wanted, least.size);
  const bool must_train = effort == Effort::train && size == wanted;
  std::vector<Tokenizer> tokenizers;
  Bound most{largest_size};
  for (std::size_t index = 0; index < texts.size(); ++index) {
    if (!must_train && !is_in_doubt(training_samples[index], size)) continue;
    tokenizers.push_back(learn_exactly(training_samples[index], options.type, size));
    const std::int64_t reached = tokenizers.back().size();
    if (reached >= size) continue;
    if (reached < most.size) most = {reached, &texts[index], most.safe_size};
    // BPE takes its last, equally rare pairs in an order that varies, and so ends at a varying size. It never
    // ends before each word is one piece.
    if (options.type != TokenizerType::bpe) continue;
    most.safe_size =
        std::min({most.safe_size.value_or(reached), reached,
                  training_samples[index].least_size() + count_distinct_words(training_samples[index])});
  }
  if (wanted < least.size || wanted > most.size) throw Error(unreachable_size(wanted, origins, least, most));
  return tokenizers;
}

}  // namespace

std::vector<Tokenizer> train_tokenizers(std::span<const TokenizerText> texts, const TokenizerOptions& options,
                                        const Origins& origins) {
  if (options.vocab_size) return reach_size(texts, options, origins, Effort::train);
  std::vector<Tokenizer> tokenizers;
  for (const TokenizerText& text : texts) {
    const TrainingSample training_sample = make_training_sample(text, options);
    tokenizers.push_back(learn_up_to(training_sample, options.type, fitted_size(text, training_sample)));
  }
  return tokenizers;
}

std::optional<Diagnostic> check_vocab_size(std::span<const TokenizerText> texts,
                                           const TokenizerOptions& options, const Origins& origins) {
  try {
    if (options.vocab_size) reach_size(texts, options, origins, Effort::check);
  } catch (const Error& error) {
    return error.diagnostics().front();
  }
  return std::nullopt;
}

std::int64_t estimate_vocab_size(const TokenizerText& text, const TokenizerOptions& options) {
  if (options.vocab_size) return *options.vocab_size;
  const TrainingSample training_sample = make_training_sample(text, options);
  const std::int64_t pieces_per_word = options.type == TokenizerType::bpe ? 3 : 1;
  return std::min(fitted_size(text, training_sample),
                  training_sample.least_size() + (pieces_per_word * count_distinct_words(training_sample)));
}

}  // namespace verto::tokenizer
