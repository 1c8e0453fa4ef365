#include "data/cleaning/judge.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>
#include "common/random.h"
#include "common/text.h"
#include "data/cleaning/mojibake.h"

namespace verto::data {
namespace {

constexpr std::size_t pairs_for_languages = 20'000;
constexpr std::size_t pairs_for_detectors = 6000;

// Names and short labels may well be the same in both languages.
bool is_copy(const PairWords& pair) {
  std::size_t words = 0;
  std::size_t shared = 0;
  for (const std::size_t side : {0, 1}) {
    for (const std::u32string& word : pair[side].words) {
      if (is_number(word)) continue;
      ++words;
      shared += std::ranges::count(pair[1 - side].words, word) > 0 ? 1 : 0;
    }
  }
  return words >= 6 && 10 * shared >= 9 * words;
}

// The same for pairs that the lexicon cannot tell apart.
std::uint64_t hash_of(const PairWords& pair) {
  std::uint64_t hash = 0;
  for (const Words& side : pair) {
    for (const std::uint64_t stem : side.stems) hash = mix(hash + stem);
    hash = mix(hash + 1);
  }
  return hash;
}

// One side is cut, mostly between words, and now and then gets a full stop again.
SampledPair with_side_cut(SampledPair pair, Random& random) {
  std::string& text = random.below(2) == 0 ? pair.source : pair.target;
  const std::vector<std::string_view> characters = characters_of(text);
  auto end =
      static_cast<std::size_t>(characters[static_cast<std::size_t>((0.25 + (0.45 * random.uniform())) *
                                                                   static_cast<double>(characters.size()))]
                                   .data() -
                               text.data());
  if (const std::size_t space = text.rfind(' ', end);
      space != std::string::npos && 2 * space > end && random.below(4) > 0)
    end = space;
  const bool restores_stop = Words(text).ends_sentence && random.below(4) == 0;
  text = text.substr(0, end) + (restores_stop ? "." : "");
  return pair;
}

}  // namespace

std::string_view to_string(Fault fault) {
  constexpr std::array names{"mojibake",          "copy",      "swapped",  "wrong_language",
                             "not_a_translation", "truncated", "duplicate"};
  return names.at(static_cast<std::size_t>(fault));
}

Judge::Judge(std::span<const SampledPair> sample, PairScorer scorer) : scorer_(std::move(scorer)) {
  std::vector<SampledPair> pairs;
  std::vector<PairWords> words;
  const auto keep_sound = [&](std::size_t step) {
    pairs.clear();
    words.clear();
    std::unordered_set<std::uint64_t> seen;
    for (std::size_t index = 0; index < sample.size(); index += step) {
      Judgement judgement = judge_spelling(sample[index]);
      if (judgement.fault || !seen.insert(hash_of(judgement.words)).second) continue;
      pairs.push_back(sample[index]);
      words.push_back(std::move(judgement.words));
    }
  };
  // A corpus of corrections is mostly copies, or nearly.
  finds_copies_ = 2 * std::ranges::count_if(sample,
                                            [](const SampledPair& pair) {
                                              return is_copy({Words(pair.source), Words(pair.target)});
                                            }) <
                  std::ssize(sample);
  keep_sound((sample.size() / pairs_for_languages) + 1);
  languages_.emplace(words);
  keep_sound(1);
  learn_lengths(words);
  learn_adequacy(pairs, words);
}

void Judge::learn_lengths(std::span<const PairWords> pairs) {
  std::vector<double> ratios;
  for (const PairWords& pair : pairs)
    ratios.push_back(static_cast<double>(pair[1].characters + 1) /
                     static_cast<double>(pair[0].characters + 1));
  std::ranges::sort(ratios);
  if (!ratios.empty()) length_ratio_ = ratios[ratios.size() / 2];
}

void Judge::learn_adequacy(std::span<const SampledPair> pairs, std::span<const PairWords> words) {
  Lexicon& lexicon = lexicon_.emplace(words);
  // As they are, with another's target, and cut short.
  std::array<std::vector<SampledPair>, 3> texts;
  std::array<std::vector<Features>, 3> examples;
  Random random(1);
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    lexicon.count(words[index], -1);
    learnt_from_[hash_of(words[index])] = features_of(words[index]);
    const auto add = [&](std::size_t kind, const SampledPair& pair) {
      texts[kind].push_back(pair);
      examples[kind].push_back(features_of({Words(pair.source), Words(pair.target)}));
    };
    if (random.below(pairs.size()) < pairs_for_detectors && pairs.size() > 10) {
      add(0, pairs[index]);
      // A neighbour has the same subject, and half the time it is also chosen for its length.
      std::size_t other = (index + 1) % pairs.size();
      const auto gap = [&](std::size_t candidate) {
        return std::abs(words[candidate][1].characters - words[index][1].characters);
      };
      for (std::size_t ahead = 2; index % 2 == 0 && ahead < 8; ++ahead)
        other = std::ranges::min(other, (index + ahead) % pairs.size(), {}, gap);
      lexicon.count(words[other], -1);
      add(1, {pairs[index].source, pairs[other].target});
      lexicon.count(words[other], 1);
      if (std::min(words[index][0].words.size(), words[index][1].words.size()) >= 4)
        add(2, with_side_cut(pairs[index], random));
    }
    lexicon.count(words[index], 1);
  }
  lexicon.forget_learning();
  for (std::size_t kind = 0; kind < texts.size(); ++kind) add_model_scores(texts[kind], examples[kind]);

  // Unrelated pairs often differ in length too, and would be taken for a sign that sound ones do.
  const auto without = [&](const Detector& detector) {
    std::vector<Features> rest;
    std::ranges::copy_if(examples[0], std::back_inserter(rest),
                         [&](const Features& features) { return detector.log_odds(features) <= 0; });
    return rest;
  };
  unrelated_ = Detector(examples[0], examples[1]);
  truncated_ = Detector(without(unrelated_), examples[2]);
}

Judgement Judge::judge_spelling(const SampledPair& pair) const {
  Judgement judgement{{Words(pair.source), Words(pair.target)}};
  if (is_mojibake(pair.source) || is_mojibake(pair.target)) {
    judgement.fault = Fault::mojibake;
  } else if (finds_copies_ && is_copy(judgement.words)) {
    judgement.fault = Fault::copy;
  } else if (languages_) {
    const CorpusLanguages::Fit source = languages_->fit(judgement.words, 0);
    const CorpusLanguages::Fit target = languages_->fit(judgement.words, 1);
    judgement.scores[0] = std::max(source.foreignness, target.foreignness);
    if (judgement.scores[0] > 0)
      judgement.fault =
          source.suits_other_side && target.suits_other_side ? Fault::swapped : Fault::wrong_language;
  }
  return judgement;
}

Features Judge::features_of(const PairWords& pair) const {
  const Lexicon::Evidence evidence = lexicon_->weigh(pair);
  const auto weight_of = [](std::span<const float> gains) {
    return std::reduce(gains.begin(), gains.end()) / std::sqrt(static_cast<double>(gains.size()) + 1);
  };
  const std::array lengths{(static_cast<double>(pair[0].characters) + 1) * std::sqrt(length_ratio_),
                           (static_cast<double>(pair[1].characters) + 1) / std::sqrt(length_ratio_)};
  const std::size_t longer = lengths[0] > lengths[1] ? 0 : 1;
  const std::size_t shorter = 1 - longer;
  const double size = std::sqrt(lengths[0] + lengths[1]);
  return {3,
          weight_of(evidence[shorter]),
          weight_of(evidence[longer]),
          weight_of(std::span(evidence[longer]).last(evidence[longer].size() / 3)),
          lexicon_->log_chance_of_ending(pair, shorter),
          std::min((lengths[longer] - lengths[shorter]) / size, 8.0),
          std::min(std::log(lengths[longer] / lengths[shorter]), 1.5),
          pair[longer].ends_sentence && !pair[shorter].ends_sentence ? 1.0 : 0.0,
          pair[shorter].ends_sentence ? 1.0 : 0.0,
          std::log(size),
          0};
}

void Judge::add_model_scores(std::span<const SampledPair> pairs, std::span<Features> features) const {
  if (!scorer_) return;
  auto next = features.begin();
  for (const double score : scorer_(pairs)) {
    (*next)[next->size() - 1] = score;
    ++next;
  }
}

std::vector<Judgement> Judge::judge(std::span<const SampledPair> pairs) const {
  std::vector<Judgement> judgements;
  std::vector<Features> features;
  for (const SampledPair& pair : pairs) {
    const PairWords& words = judgements.emplace_back(judge_spelling(pair)).words;
    Features& own = features.emplace_back(features_of(words));
    // The four after the constant are from the lexicon.
    if (const auto learnt = learnt_from_.find(hash_of(words)); learnt != learnt_from_.end())
      std::copy_n(&learnt->second[1], 4, &own[1]);
  }
  add_model_scores(pairs, features);
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    Judgement& judgement = judgements[index];
    if (judgement.fault) continue;
    const double unrelated = unrelated_.log_odds(features[index]);
    const double truncated = truncated_.log_odds(features[index]);
    if (std::max(unrelated, truncated) > 0)
      judgement.fault = unrelated > truncated ? Fault::not_a_translation : Fault::truncated;
    if (judgement.fault != Fault::truncated) judgement.scores[1] = unrelated;
    if (judgement.fault != Fault::not_a_translation) judgement.scores[2] = truncated;
  }
  return judgements;
}

}  // namespace verto::data
