#include "translate/restoring/head_search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <tuple>
#include "common/random.h"
#include "translate/line_text.h"
#include "translate/restoring/alignment.h"

namespace verto::translate {
namespace {

constexpr std::size_t probe_words = 48;
constexpr std::size_t probe_sentences = 48;
constexpr std::size_t words_in_probe = 6;
constexpr std::size_t most_heads = 6;

// Pieces with low ids are common. Short ones are function words, which have no one translation.
TokenIds common_words(const tokenizer::Tokenizer& tokenizer) {
  TokenIds words;
  for (const std::size_t fewest_bytes : {5, 1}) {
    for (TokenId id = 0; id < tokenizer.size() && words.size() < probe_words; ++id) {
      const std::string word = tokenizer.decode({&id, 1});
      if (word.size() >= fewest_bytes && has_words(word) && tokenizer.encode(word).size() == 1 &&
          std::ranges::count(words, id) == 0 && tokenizer.piece(id) != word)
        words.push_back(id);
    }
  }
  return words;
}

struct Probe {
  TokenIds words;
  search::SearchInput input;
  TokenIds translation;
};

// For each piece of the translations that comes nearly only with one word, and that word with it: the word.
std::map<TokenId, TokenId> lexicon_of(std::span<const Probe> probes) {
  std::map<TokenId, int> words;
  std::map<TokenId, int> pieces;
  std::map<std::pair<TokenId, TokenId>, int> together;
  for (const Probe& probe : probes) {
    for (const TokenId word : probe.words) ++words[word];
    for (const TokenId piece : std::set(probe.translation.begin(), probe.translation.end())) {
      ++pieces[piece];
      for (const TokenId word : probe.words) ++together[{piece, word}];
    }
  }
  std::map<TokenId, TokenId> lexicon;
  for (const auto& [pair, count] : together) {
    const double dice = 2.0 * count / (pieces[pair.first] + words[pair.second]);
    if (count >= 3 && dice > 0.6) lexicon.insert(pair);
  }
  return lexicon;
}

// For one head and one link, the attention on the right word, and on all words.
struct Hit {
  float right = 0;
  float all = 0;
};

// Adds heads while that raises the mean log of the right word's share. `hits` is [links][heads].
std::vector<std::size_t> best_mixture(const std::vector<std::vector<Hit>>& hits) {
  std::vector<std::size_t> chosen;
  std::vector<Hit> sums(hits.size());
  double to_beat = -std::numeric_limits<double>::infinity();
  while (chosen.size() < most_heads) {
    std::optional<std::size_t> best;
    for (std::size_t head = 0; head < hits.front().size(); ++head) {
      double merit = 0;
      for (std::size_t link = 0; link < hits.size(); ++link)
        merit += std::log(0.01 + ((sums[link].right + hits[link][head].right) /
                                  (sums[link].all + hits[link][head].all + 0.1)));
      if (merit > to_beat && std::ranges::count(chosen, head) == 0)
        std::tie(best, to_beat) = std::pair(head, merit);
    }
    if (!best) break;
    chosen.push_back(*best);
    for (std::size_t link = 0; link < hits.size(); ++link)
      sums[link] = {sums[link].right + hits[link][*best].right, sums[link].all + hits[link][*best].all};
  }
  return chosen;
}

std::vector<Probe> translated_probes(const search::InferenceBackend& backend,
                                     const tokenizer::Tokenizer& source, const search::OutputRules& rules,
                                     const std::function<search::SearchInput(TokenIds)>& input_for) {
  TokenIds words = common_words(source);
  if (words.size() < 2 * words_in_probe) return {};
  const TokenIds sentence = source.encode("a.");
  std::vector<Probe> probes(probe_sentences);
  std::vector<search::SearchInput> inputs;
  Random random(1);
  for (Probe& probe : probes) {
    for (std::size_t place = 0; place < words_in_probe; ++place) {
      std::swap(words[place], words[place + random.below(words.size() - place)]);
      probe.words.push_back(words[place]);
    }
    TokenIds ids = probe.words;
    ids.push_back(sentence.back());
    probe.input = input_for(std::move(ids));
    probe.input.max_length = 3 * words_in_probe;
    inputs.push_back(probe.input);
  }
  const std::vector<search::Ranking> found = search::beam_search(backend, inputs, rules, {});
  for (std::size_t index = 0; index < probes.size(); ++index)
    probes[index].translation = found[index].front().tokens;
  return probes;
}

}  // namespace

std::vector<model::AlignmentHead> find_alignment_heads(
    const search::InferenceBackend& backend, const model::Architecture& architecture,
    const tokenizer::Tokenizer& source, const search::OutputRules& rules,
    const std::function<search::SearchInput(TokenIds)>& input_for) {
  std::vector<model::AlignmentHead> all(2 * architecture.decoder_layers * architecture.heads);
  for (std::int64_t number = 0; number < std::ssize(all); ++number)
    all[number] = {number / 2 / architecture.heads, number / 2 % architecture.heads, number % 2 == 1};

  const std::vector<Probe> probes = translated_probes(backend, source, rules, input_for);
  const std::map<TokenId, TokenId> lexicon = lexicon_of(probes);
  std::vector<std::vector<Hit>> hits;
  for (const Probe& probe : probes) {
    const TokenIds& ids = probe.input.source;
    const auto words = std::ranges::search(ids, probe.words);
    std::vector<Weights> attention;
    for (std::size_t row = 0; row < probe.translation.size(); ++row) {
      const auto known = lexicon.find(probe.translation[row]);
      const auto word = known == lexicon.end() ? words.end() : std::ranges::find(words, known->second);
      if (word == words.end()) continue;
      if (attention.empty())
        attention = attention_of(backend, architecture, all, probe.input, probe.translation);
      std::vector<Hit>& link = hits.emplace_back();
      for (const Weights& head : attention) {
        const auto first = head[row].begin() + (words.begin() - ids.begin());
        link.push_back(
            {head[row][word - ids.begin()], std::accumulate(first, first + words_in_probe + 1, 0.0F)});
      }
    }
  }

  std::vector<model::AlignmentHead> heads;
  for (const std::size_t index : hits.empty() ? std::vector<std::size_t>() : best_mixture(hits))
    heads.push_back(all[index]);
  if (!heads.empty()) return heads;
  // A model that has learnt no word yet gets the layer that aligns best in most.
  std::erase_if(all, [&](const model::AlignmentHead& head) {
    return head.is_shifted || head.layer != std::max<std::int64_t>(architecture.decoder_layers - 2, 0);
  });
  return all;
}

}  // namespace verto::translate
