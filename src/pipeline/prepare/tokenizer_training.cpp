#include "pipeline/prepare/tokenizer_training.h"

#include <fmt/format.h>
#include <algorithm>
#include <unordered_map>

#include "common/text.h"
#include "pipeline/plan/budget.h"

namespace verto::pipeline {
namespace {

// About a second or two of training.
constexpr std::size_t quick_training_bytes = 1'500'000;

std::size_t bytes_in(const std::vector<tokenizer::TokenizerText>& texts) {
  std::size_t bytes = 0;
  for (const tokenizer::TokenizerText& text : texts) {
    for (const std::string& sentence : text.sentences) bytes += sentence.size();
  }
  return bytes;
}

// The share of byte trigrams that the sides have in common: 0.2 to 0.5 in one script, and under 0.05 across
// two.
double shared_spelling(const std::vector<data::SampledPair>& sample) {
  std::unordered_map<std::string_view, std::array<double, 2>> counts;
  std::array totals{1.0, 1.0};
  for (std::size_t index = 0; index < sample.size(); index += (sample.size() / 2000) + 1) {
    for (const std::size_t side : {0U, 1U}) {
      const std::string_view text = side == 0 ? sample[index].source : sample[index].target;
      for (std::size_t at = 0; at + 3 <= text.size(); ++at, ++totals[side])
        ++counts[text.substr(at, 3)][side];
    }
  }
  double shared = 0;
  for (const auto& [trigram, count] : counts) shared += std::min(count[0] / totals[0], count[1] / totals[1]);
  return shared;
}

std::int64_t most_pieces_for(const Config& config, const std::vector<data::SampledPair>& sample,
                             std::int64_t pairs) {
  if (sample.empty() || config.tokenizer.vocab_size) return tokenizer::TokenizerText().most_pieces;
  double bytes = 0;
  for (const data::SampledPair& pair : sample)
    bytes += static_cast<double>(std::max(pair.source.size(), pair.target.size()));
  return largest_useful_vocabulary(config, pairs,
                                   bytes * static_cast<double>(pairs) / static_cast<double>(sample.size()),
                                   Host::this_machine());
}

// A joint tokenizer serves both sides; otherwise the tokenizers are those of the lacking sides, in order.
void fill_plan(TokenizerPlan& plan, const std::vector<tokenizer::Tokenizer>& trained) {
  std::size_t next = 0;
  for (TokenizerChoice& side : plan.sides) {
    if (!side.is_given) side.take(trained.at(plan.trains_jointly ? 0 : next++), "");
  }
}

std::vector<tokenizer::TokenizerText> thinned(const std::vector<tokenizer::TokenizerText>& texts,
                                              std::size_t step) {
  std::vector<tokenizer::TokenizerText> parts;
  for (const tokenizer::TokenizerText& text : texts) {
    tokenizer::TokenizerText& part =
        parts.emplace_back(tokenizer::TokenizerText{text.name, {}, text.corpus_sentences, text.most_pieces});
    for (std::size_t index = 0; index < text.sentences.size(); index += step) {
      part.sentences.push_back(text.sentences[index]);
    }
  }
  return parts;
}

std::vector<tokenizer::Tokenizer> train_stand_ins(const Config& config,
                                                  const std::vector<tokenizer::TokenizerText>& texts) {
  const std::vector<tokenizer::TokenizerText> parts =
      thinned(texts, bytes_in(texts) / quick_training_bytes + 1);
  tokenizer::TokenizerOptions options = config.tokenizer;
  options.vocab_size = tokenizer::estimate_vocab_size(texts.front(), options);
  // A part of the text may not yield as many pieces as the whole.
  for (const tokenizer::TokenizerText& part : parts) {
    if (tokenizer::check_vocab_size({&part, 1}, options, config.origins)) options.vocab_size.reset();
  }
  return tokenizer::train_tokenizers(parts, options, config.origins);
}

}  // namespace

std::vector<tokenizer::TokenizerText> take_tokenizer_texts(const Config& config, TokenizerPlan& plan,
                                                           TextSurvey& survey) {
  std::vector<data::SampledPair> sample = std::move(survey.tokenizer_sample);
  const std::int64_t sampled_from = survey.usable_pairs > std::ssize(sample) ? survey.usable_pairs : 0;
  // A few lines say little, and are too few to divide.
  if (plan.fits_joint) plan.trains_jointly = sample.size() < 500 || shared_spelling(sample) > 0.08;
  const std::int64_t most_pieces = most_pieces_for(config, sample, survey.usable_pairs);
  std::vector<tokenizer::TokenizerText> texts;
  if (plan.trains_jointly) texts.push_back({"the training text", {}, 2 * sampled_from, most_pieces});
  for (const bool is_source : {true, false}) {
    if (plan.sides[is_source ? 0 : 1].is_given) continue;
    if (!plan.trains_jointly)
      texts.push_back({is_source ? "the source text" : "the target text", {}, sampled_from, most_pieces});
    for (data::SampledPair& pair : sample)
      texts.back().sentences.push_back(std::move(is_source ? pair.source : pair.target));
  }
  return texts;
}

void train_missing_tokenizers(const Config& config, const std::vector<tokenizer::TokenizerText>& texts,
                              TokenizerPlan& plan, Reporter& reporter) {
  reporter.say(fmt::format("training {} on {}", texts.size() == 1 ? "a tokenizer" : "two tokenizers",
                           format_bytes(static_cast<double>(bytes_in(texts))) + " of text"));
  reporter.progress({"learning pieces", std::nullopt, ""});
  fill_plan(plan, tokenizer::train_tokenizers(texts, config.tokenizer, config.origins));
  reporter.end_progress();
}

std::optional<tokenizer::TokenizerPair> tokenizers_for_estimates(
    const Config& config, const std::vector<tokenizer::TokenizerText>& texts, TokenizerPlan& plan,
    Findings& findings, Reporter& reporter) {
  const auto train_the_real_ones = [&] {
    fill_plan(plan, tokenizer::train_tokenizers(texts, config.tokenizer, config.origins));
  };
  if (bytes_in(texts) > quick_training_bytes) {
    if (const auto refusal = tokenizer::check_vocab_size(texts, config.tokenizer, config.origins))
      findings.add(*refusal);
  } else if (findings.attempt(train_the_real_ones)) {
    return plan.is_complete() ? std::optional(plan.pair()) : std::nullopt;
  }
  std::size_t next = 0;
  for (TokenizerChoice& side : plan.sides) {
    if (!side.is_given)
      side.size = tokenizer::estimate_vocab_size(texts[plan.trains_jointly ? 0 : next++], config.tokenizer);
  }
  reporter.progress({"estimating lengths in pieces", std::nullopt, ""});
  TokenizerPlan stand_in = plan;
  Findings().attempt([&] { fill_plan(stand_in, train_stand_ins(config, texts)); });
  reporter.end_progress();
  return stand_in.is_complete() ? std::optional(stand_in.pair()) : std::nullopt;
}

}  // namespace verto::pipeline
