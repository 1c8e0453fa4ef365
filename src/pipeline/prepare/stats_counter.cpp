#include "pipeline/prepare/stats_counter.h"

#include <algorithm>
#include <set>

#include "common/text.h"

namespace verto::pipeline {
namespace {

// The least length that `percent` of the pairs do not exceed.
std::int64_t percentile(const std::vector<std::int64_t>& pairs_by_length, std::int64_t pairs,
                        std::int64_t percent) {
  std::int64_t covered = 0;
  for (std::size_t length = 0; length < pairs_by_length.size(); ++length) {
    covered += pairs_by_length[length];
    if (covered * 100 >= pairs * percent) return static_cast<std::int64_t>(length);
  }
  return 0;
}

data::LengthStats length_stats(const std::vector<std::int64_t>& pairs_by_length, std::int64_t pairs) {
  return {percentile(pairs_by_length, pairs, 50), percentile(pairs_by_length, pairs, 90),
          percentile(pairs_by_length, pairs, 99), percentile(pairs_by_length, pairs, 100)};
}

void count_unknown(const tokenizer::Tokenizer& tokenizer, std::string_view text, const TokenIds& ids,
                   std::int64_t times, data::UnknownStats& unknown) {
  const auto has_unknown = [id = tokenizer.unknown_id()](const TokenIds& some) {
    return std::ranges::count(some, id) > 0;
  };
  if (!has_unknown(ids)) return;
  // Trying each character is slow, and a few hundred sentences show the commonest.
  constexpr std::int64_t sentences_examined = 500;
  constexpr std::size_t most_characters = 1000;
  const bool is_examined =
      unknown.sentences < sentences_examined * times && unknown.characters.size() < most_characters;
  unknown.sentences += times;
  std::set<std::string_view> characters;
  for (std::size_t end = 0; is_examined && end < text.size();) {
    const std::size_t start = end;
    next_code_point(text, end);
    characters.insert(text.substr(start, end - start));
  }
  for (const std::string_view character : characters) {
    if (has_unknown(tokenizer.encode(character))) ++unknown.characters[std::string(character)];
  }
}

}  // namespace

StatsCounter::StatsCounter(std::size_t corpora, data::DataOptions data, tokenizer::TokenizerPair tokenizers)
    : data_(std::move(data)),
      tokenizers_(std::move(tokenizers)),
      left_out_(corpora),
      source_lengths_(static_cast<std::size_t>(data_.max_length) + 1),
      target_lengths_(source_lengths_) {
  stats_.corpora.resize(corpora);
}

void StatsCounter::leave_out(std::size_t corpus, data::DropReason reason, std::int64_t times) {
  left_out_[corpus][reason] += times;
}

std::optional<data::DropReason> StatsCounter::judge(std::size_t corpus, const data::TextPair& text,
                                                    const data::EncodedPair& ids, std::int64_t times) {
  const std::int64_t source = std::ssize(ids.source);
  const std::int64_t target = std::ssize(ids.target);
  data::CorpusStats& sums = stats_.corpora[corpus];
  sums.longest_read = std::max({sums.longest_read, source, target});
  if (const auto verdict = data::judge_lengths(source, target, data_)) {
    leave_out(corpus, *verdict, times);
    return verdict;
  }
  sums.pairs += times;
  sums.source_tokens += source * times;
  sums.target_tokens += target * times;
  stats_.source_bytes += std::ssize(text.source) * times;
  count_unknown(tokenizers_.source, text.source, ids.source, times, stats_.source_unknown);
  count_unknown(tokenizers_.target, text.target, ids.target, times, stats_.target_unknown);
  source_lengths_[static_cast<std::size_t>(source)] += times;
  target_lengths_[static_cast<std::size_t>(target)] += times;
  return std::nullopt;
}

data::DataStats StatsCounter::stats() const {
  data::DataStats stats = stats_;
  for (std::size_t corpus = 0; corpus < left_out_.size(); ++corpus) {
    for (const data::DropReason reason : data::drop_reasons) {
      const std::int64_t count = left_out_[corpus][reason];
      if (count == 0) continue;
      const std::string name(to_string(reason));
      stats.corpora[corpus].left_out[name] = count;
      (reason == data::DropReason::held_out        ? stats.held_out
       : reason == data::DropReason::held_for_test ? stats.held_for_test
                                                   : stats.dropped[name]) += count;
    }
  }
  stats.source_lengths = length_stats(source_lengths_, stats.kept().pairs);
  stats.target_lengths = length_stats(target_lengths_, stats.kept().pairs);
  return stats;
}

}  // namespace verto::pipeline
