#include "tokenizer/subword_sampler.h"

#include <sentencepiece_model.pb.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "tokenizer/library.h"
#include "tokenizer/vocabulary.h"
#include "verto/diagnostic.h"

namespace verto::tokenizer {
namespace {

constexpr int splits_per_word = 16;

// Text without spaces is taken in stretches of this many pieces, or a sentence would have only those splits.
constexpr std::size_t most_word_pieces = 4;

void require_listing(bool succeeded) {
  if (succeeded) return;
  throw Error(Diagnostic::error("tokenizer-failed", "SentencePiece cannot list this tokenizer's splits")
                  .fixed_by("set train.subword_sampling to 0", {"train.subword_sampling=0"}));
}

}  // namespace

SubwordSampler::SubwordSampler(const Tokenizer& tokenizer, double smoothing)
    : tokenizer_(tokenizer),
      smoothing_(smoothing),
      lister_(std::make_unique<sentencepiece::SentencePieceProcessor>()),
      pieces_(1),
      is_listed_(tokenizer.size()),
      starts_word_(tokenizer.size()) {
  const TokenIds forbidden = tokenizer.forbidden_ids();
  using Piece = sentencepiece::ModelProto::SentencePiece;
  sentencepiece::ModelProto model;
  Piece& unknown = *model.add_pieces();  // which a model must have
  unknown.set_piece(" ");
  unknown.set_type(Piece::UNKNOWN);
  for (const Piece& piece : tokenizer.model().pieces()) {
    const std::optional<TokenId> id = tokenizer.id_of(piece.piece());
    if (piece.type() != Piece::NORMAL || piece.piece() == " " || !id) continue;
    if (id == tokenizer.end_id() || std::ranges::binary_search(forbidden, *id)) continue;
    *model.add_pieces() = piece;
    pieces_.push_back({*id, piece.score()});
    is_listed_[*id] = true;
    starts_word_[*id] = piece.piece().starts_with(space_mark);
  }
  // The pieces are normalized already.
  model.mutable_normalizer_spec()->set_add_dummy_prefix(false);
  model.mutable_normalizer_spec()->set_remove_extra_whitespaces(false);
  model.mutable_normalizer_spec()->set_escape_whitespaces(false);
  require_listing(lister_->Load(model).ok());
}

SubwordSampler::~SubwordSampler() = default;

void SubwordSampler::resample(TokenIds& ids, std::int64_t most, Random& random) {
  TokenIds sampled;
  sampled.reserve(2 * ids.size());
  std::int64_t room = most - std::ssize(ids);
  for (std::size_t start = 0, end = 0; start < ids.size(); start = end) {
    end = word_end(ids, start);
    const std::span<const TokenId> word = std::span(ids).subspan(start, end - start);
    std::span<const TokenId> split = is_listed_[ids[start]] ? draw(word, random) : word;
    if (std::ssize(split) - std::ssize(word) > room) split = word;
    room -= std::ssize(split) - std::ssize(word);
    sampled.insert(sampled.end(), split.begin(), split.end());
  }
  ids = std::move(sampled);
}

std::size_t SubwordSampler::word_end(const TokenIds& ids, std::size_t start) const {
  const std::size_t limit = is_listed_[ids[start]] ? std::min(ids.size(), start + most_word_pieces) : 0;
  std::size_t end = start + 1;
  while (end < limit && is_listed_[ids[end]] && !starts_word_[ids[end]]) ++end;
  return end;
}

SubwordSampler::Splits SubwordSampler::list_splits(std::span<const TokenId> word) const {
  std::string text;
  for (const TokenId id : word) text += tokenizer_.piece(id);
  std::vector<std::vector<int>> best;
  require_listing(lister_->NBestEncode(text, splits_per_word, &best).ok());

  Splits splits;
  std::optional<double> best_score;
  double weight = 0;
  for (const std::vector<int>& split : best) {
    if (std::ranges::count(split, 0) > 0) continue;  // holds the unknown piece
    double score = 0;
    for (const int piece : split) {
      splits.ids.push_back(pieces_[piece].id);
      score += pieces_[piece].score;
    }
    if (!best_score) best_score = score;
    weight += std::exp(smoothing_ * (score - *best_score));
    splits.ends.push_back({static_cast<std::uint32_t>(splits.ids.size()), static_cast<float>(weight)});
  }
  return splits;
}

// Common words come early, so a full cache simply takes no more.
const SubwordSampler::Splits& SubwordSampler::splits_of(std::span<const TokenId> word) {
  const std::string key(reinterpret_cast<const char*>(word.data()), word.size_bytes());
  if (const auto found = cache_.find(key); found != cache_.end()) return found->second;
  uncached_ = list_splits(word);
  if (cached_bytes_ >= subword_cache_bytes) return uncached_;
  constexpr std::size_t entry_bytes = 160;
  cached_bytes_ += static_cast<std::int64_t>(entry_bytes + std::span(uncached_.ids).size_bytes() +
                                             std::span(uncached_.ends).size_bytes());
  return cache_.emplace(key, uncached_).first->second;
}

std::span<const TokenId> SubwordSampler::draw(std::span<const TokenId> word, Random& random) {
  const auto& [ids, ends] = splits_of(word);
  if (ends.empty()) return word;
  const double point = random.uniform() * ends.back().weight;
  const auto chosen = std::ranges::lower_bound(ends, point, std::less(), &Splits::End::weight);
  const std::uint32_t first = chosen == ends.begin() ? 0 : (chosen - 1)->offset;
  return std::span(ids).subspan(first, chosen->offset - first);
}

}  // namespace verto::tokenizer
