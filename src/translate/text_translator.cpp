#include "translate/text_translator.h"

#include <algorithm>
#include <numeric>

#include "common/hash.h"
#include "common/machine.h"
#include "common/random.h"
#include "common/sentence.h"
#include "common/text.h"
#include "model/tags.h"
#include "translate/length_batches.h"
#include "translate/line_text.h"
#include "translate/search_plan.h"

namespace verto::translate {
namespace {

search::OutputRules output_rules(const tokenizer::TokenizerPair& tokenizers, const model::ModelInfo& info) {
  search::OutputRules rules{.vocabulary = info.architecture.target_vocab,
                            .end = info.architecture.target_end,
                            .excluded = tokenizers.target.forbidden_ids(),
                            .maybe_blank = tokenizers.target.blank_ids()};
  if (tokenizers.shares_ids()) {
    for (const auto& [name, id] : info.tags) rules.excluded.push_back(id);
  }
  std::erase(rules.excluded, rules.end);
  rules.is_blank = [target = tokenizers.target,
                    maybe_blank = rules.maybe_blank](std::span<const TokenId> ids) {
    return std::ranges::all_of(ids,
                               [&](TokenId id) { return std::ranges::binary_search(maybe_blank, id); }) &&
           !has_visible_text(target.decode(ids));
  };
  return rules;
}

}  // namespace

TextTranslator::TextTranslator(const search::InferenceBackend& backend, tokenizer::TokenizerPair tokenizers,
                               model::ModelInfo info)
    : backend_(backend),
      tokenizers_(std::move(tokenizers)),
      info_(std::move(info)),
      limits_(info_.text, info_.architecture.learned_positions),
      front_end_(tokenizers_.source, info_),
      rules_(output_rules(tokenizers_, info_)) {}

model::Direction direction_of(const model::ModelInfo& info, const model::Direction& wanted) {
  return model::settle_direction(info, wanted, {"--source-language", "--target-language", "--tag"});
}

TextTranslator TextTranslator::between(const model::Direction& direction) const {
  TextTranslator copy = *this;
  model::ModelInfo& info = copy.info_;
  if (direction.source_language == info.source_language && direction.target_language == info.target_language)
    return copy;
  // What fine-tuning saw says nothing of another language's text.
  if (!info.marks.empty()) info.text = {.longest_source = info.text.longest_source};
  info.source_language = direction.source_language;
  info.target_language = direction.target_language;
  copy.limits_ = LengthLimits(info.text, info.architecture.learned_positions);
  copy.front_end_ = FrontEnd(tokenizers_.source, info);
  return copy;
}

PreparedLine TextTranslator::prepare(std::string_view line, const TranslateOptions& options,
                                     std::int64_t number, std::string prefix) const {
  PreparedLine prepared{
      .seed = derive_key({hash64(trim_sentence(line), options.seed), static_cast<std::uint64_t>(number)})};
  if (has_visible_text(prefix)) {
    make_one_line(prefix);
    prepared.prefix = {prefix, tokenizers_.target.encode(prefix, Side::target)};
  }
  // Nothing says how much of the source a prefix covers, so its line is not split.
  const bool has_prefix = !prepared.prefix.ids.empty();
  prepared.source = front_end_.read(line, has_prefix ? Split::never : options.split);
  if (has_prefix && prepared.source.pieces == 0 && !is_blank(line))
    prepared.source = front_end_.read_as_written(line);
  return prepared;
}

std::vector<Translation> TextTranslator::translate(std::span<const std::string> lines,
                                                   const TranslateOptions& options) const {
  std::vector<PreparedLine> prepared;
  prepared.reserve(lines.size());
  for (const std::string& line : lines) prepared.push_back(prepare(line, options, std::ssize(prepared)));
  return translate(prepared, options);
}

std::vector<Translation> TextTranslator::translate(std::span<const PreparedLine> lines,
                                                   const TranslateOptions& options,
                                                   const search::ShareDone& on_progress) const {
  std::vector<search::SearchInput> parts;
  std::vector<std::size_t> starts{0};  // [lines + 1], into parts
  for (const PreparedLine& line : lines) {
    for (const Segment& segment : line.source.segments) {
      if (segment.ids.empty()) continue;
      parts.push_back(search_input(segment.ids, line, options));
      parts.back().seed = derive_key({line.seed, parts.size() - starts.back()});
    }
    starts.push_back(parts.size());
  }

  const search::SearchPlan plan = plan_search(options, info_.search);
  const std::vector<search::Ranking> found =
      search(std::move(parts), plan, options.n_best.value_or(1), on_progress);
  std::vector<Translation> translations;
  translations.reserve(lines.size());
  for (std::size_t line = 0; line < lines.size(); ++line) {
    translations.push_back(
        assemble(lines[line].source, std::span(found).subspan(starts[line], starts[line + 1] - starts[line]),
                 lines[line].prefix, tokenizers_.target, info_.target_language, plan.length_penalty));
  }
  return translations;
}

search::SearchInput TextTranslator::search_input(const TokenIds& source, const PreparedLine& line,
                                                 const TranslateOptions& options) const {
  const std::int64_t forced = std::ssize(line.prefix.ids);
  const std::int64_t least = options.min_length.value_or(0);
  const std::int64_t most =
      options.max_length.value_or(std::max(forced, least) + limits_.output(std::ssize(source)));
  const model::SequenceTemplate ids = template_with(line.source.tag.empty() ? options.tag : line.source.tag);
  return {with_markers(source, ids), std::max(most, forced), least, line.prefix.ids, 0, ids.before_target};
}

std::optional<TokenId> TextTranslator::tag_id(const std::string& tag) const {
  return model::choose_tag(info_, tag, "--tag");
}

model::SequenceTemplate TextTranslator::template_with(const std::string& tag) const {
  return model::template_for(info_, direction_of(info_, {.tag = tag}), "--tag");
}

TokenIds TextTranslator::with_markers(TokenIds source, const model::SequenceTemplate& ids) const {
  ids.wrap_source(source);
  // Attention needs something to attend to, even in a model that marks no end.
  if (info_.architecture.source_end || source.empty()) {
    source.push_back(info_.architecture.source_end.value_or(tokenizers_.source.unknown_id()));
  }
  return source;
}

std::vector<search::Ranking> TextTranslator::search(std::vector<search::SearchInput> parts,
                                                    search::SearchPlan plan, std::int64_t n_best,
                                                    const search::ShareDone& on_progress) const {
  const auto draws = static_cast<double>(plan.sampling ? n_best : 1);
  std::int64_t draw = 0;
  if (on_progress)
    plan.on_progress = [&](double share) { on_progress((static_cast<double>(draw) + share) / draws); };
  std::vector<search::Ranking> found = search::beam_search(backend_, parts, rules_, plan);
  if (!plan.sampling) return found;

  for (draw = 1; draw < n_best; ++draw) {
    for (search::SearchInput& part : parts) part.seed = derive_key({part.seed});
    std::vector<search::Ranking> drawn = search::beam_search(backend_, parts, rules_, plan);
    for (std::size_t part = 0; part < parts.size(); ++part) {
      if (!drawn[part].front().tokens.empty()) found[part].push_back(std::move(drawn[part].front()));
    }
  }
  for (search::Ranking& ranking : found) {
    std::ranges::stable_sort(ranking, std::ranges::greater(), [&](const search::Hypothesis& hypothesis) {
      return std::pair(
          !hypothesis.reached_limit && !hypothesis.tokens.empty(),
          search::normalized_score(hypothesis.log_probability, hypothesis.length, plan.length_penalty));
    });
  }
  return found;
}

std::vector<PairScore> TextTranslator::score(std::span<const std::string> sources,
                                             std::span<const std::string> targets,
                                             const ScoreOptions& options) const {
  std::vector<TokenIds> source_ids;
  std::vector<TokenIds> target_ids;
  std::vector<std::int64_t> lengths;
  std::int64_t lead = 0;  // tokens that are given, and so not scored; no tag changes them
  for (std::size_t pair = 0; pair < sources.size(); ++pair) {
    SourceLine source = front_end_.read_as_written(sources[pair]);
    const model::SequenceTemplate ids = template_with(source.tag.empty() ? options.tag : source.tag);
    lead = std::ssize(ids.before_target);
    source_ids.push_back(with_markers(std::move(source.segments.front().ids), ids));
    target_ids.push_back(tokenizers_.target.encode(targets[pair], Side::target));
    ids.wrap_target(target_ids.back());
    target_ids.back().push_back(info_.architecture.target_end);
    lengths.push_back(std::max(std::ssize(source_ids.back()), std::ssize(target_ids.back())));
  }

  std::vector<PairScore> scores(sources.size());
  const search::BatchHints hints = backend_.hints();
  const auto batches = batches_by_length(
      lengths, std::min(options.batch_tokens.value_or(default_batch_tokens), 4 * hints.rows));
  parallel_for(batches.size(), hints.workers, [&](std::size_t index) {
    const std::vector<std::size_t>& batch = batches[index];
    std::vector<TokenIds> batch_sources;
    std::vector<TokenIds> batch_targets;
    for (const std::size_t pair : batch) {
      batch_sources.push_back(std::move(source_ids[pair]));
      batch_targets.push_back(std::move(target_ids[pair]));
    }
    const std::vector<std::vector<float>> terms = backend_.score(batch_sources, batch_targets);
    for (std::size_t row = 0; row < batch.size(); ++row) {
      scores[batch[row]] = {std::accumulate(terms[row].begin() + lead, terms[row].end(), 0.0),
                            std::ssize(terms[row]) - lead};
    }
  });
  return scores;
}

}  // namespace verto::translate
