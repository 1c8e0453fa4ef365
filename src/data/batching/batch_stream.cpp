#include "data/batching/batch_stream.h"

#include <algorithm>

#include "common/random.h"
#include "data/batching/budget.h"
#include "verto/diagnostic.h"

namespace verto::data {
namespace {

Load load_of(const Batch& batch) {
  return {batch.source.sentences(), batch.source.tokens(), batch.target.tokens()};
}

}  // namespace

BatchStream::BatchStream(const PairStore& store, std::vector<CorpusExtent> corpora, EndMarkers markers,
                         BatchLimits limits, std::uint64_t seed, DataPosition position, Sharing sharing,
                         PairEdit edit, SoftmaxSampling softmax)
    : store_(&store),
      corpora_(std::move(corpora)),
      markers_(markers),
      limits_(limits),
      seed_(seed),
      position_(position),
      epoch_pairs_(count_places(corpora_)),
      order_(corpora_, seed, position.epoch),
      edit_(std::move(edit)) {
  if (epoch_pairs_ == 0) {
    throw Error(Diagnostic::error("empty-epoch", "an epoch would hold no pairs")
                    .at("data.train", "repeat times the number of pairs rounds to 0 for every corpus")
                    .fixed_by("raise repeat, or give a corpus with more pairs"));
  }
  if (sharing.count > 1) shares_.emplace(std::move(sharing), limits);
  move_to(position.place);
  if (softmax.size > 0 && softmax.size < softmax.vocab)
    sampler_.emplace(count_target_pieces(softmax.vocab), softmax.size);
}

std::vector<std::int64_t> BatchStream::count_target_pieces(std::int64_t vocab) const {
  constexpr std::int64_t counted_pairs = 50'000;
  const EpochOrder first(corpora_, seed_, 0);
  std::vector<std::int64_t> counts(vocab);
  EncodedPair pair;
  for (std::int64_t place = 0; place < std::min(epoch_pairs_, counted_pairs); ++place) {
    const std::int64_t number = first.pair_at(place);
    store_->read(number, pair);
    if (edit_) edit_({0, place}, number, pair);
    for (const TokenId id : pair.target) ++counts[id];
    ++counts[markers_.target];
  }
  return counts;
}

Update BatchStream::next(std::optional<std::int64_t> most_pairs) {
  std::int64_t room = epoch_pairs_ - position_.place;
  if (most_pairs) room = std::clamp<std::int64_t>(*most_pairs, 1, room);
  Update update = shares_ ? pack_share(room) : pack(position_.place, room);
  if (sampler_) {
    const SoftmaxSample sample = sampler_->draw(derive_key(
        {seed_, static_cast<std::uint64_t>(position_.epoch), static_cast<std::uint64_t>(position_.place)}));
    for (Batch& batch : update.batches) batch.softmax = sample;
  }
  move_to(position_.place + update.pairs);
  return update;
}

Load BatchStream::read(std::int64_t place, std::int64_t number, EncodedPair& pair) const {
  store_->read(number, pair);
  if (edit_) edit_({position_.epoch, place}, number, pair);
  return {1, std::ssize(pair.source) + (markers_.source ? 1 : 0), std::ssize(pair.target) + 1};
}

Update BatchStream::pack(std::int64_t first_place, std::int64_t room) const {
  Update update;
  Load taken;
  EncodedPair pair;
  while (taken.pairs < room) {
    const std::int64_t place = first_place + taken.pairs;
    const std::int64_t number = order_.pair_at(place);
    const Load one = read(place, number, pair);
    if (!fits_update(taken + one, limits_)) break;
    if (update.batches.empty() || !fits_batch(load_of(update.batches.back()) + one, limits_)) {
      update.batches.emplace_back();
    }
    Batch& batch = update.batches.back();
    batch.source.add(pair.source, markers_.source);
    batch.target.add(pair.target, markers_.target);
    batch.pair_numbers.push_back(number);
    batch.places.push_back(place);
    taken = taken + one;
  }
  update.pairs = taken.pairs;
  update.source_tokens = taken.source_tokens;
  update.target_tokens = taken.target_tokens;
  return update;
}

Update BatchStream::pack_share(std::int64_t room) {
  EncodedPair pair;
  const Share share = shares_->find(position_, room, epoch_pairs_, [&](std::int64_t place) {
    return read(place, order_.pair_at(place), pair);
  });
  return {.batches = pack(share.first_place, share.pairs).batches,
          .pairs = share.update.pairs,
          .source_tokens = share.update.source_tokens,
          .target_tokens = share.update.target_tokens};
}

void BatchStream::move_to(std::int64_t place) {
  position_.place = place;
  if (place < epoch_pairs_) return;
  position_ = {position_.epoch + 1, 0};
  order_ = EpochOrder(corpora_, seed_, position_.epoch);
}

}  // namespace verto::data
