#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "data/batching/batch.h"
#include "data/batching/epoch_order.h"
#include "data/batching/shares.h"
#include "data/batching/softmax_sampler.h"
#include "data/shards/pair_store.h"

namespace verto::data {

// Changes the pair of this number as it is read for this position. It may be called any number of times, and
// must always give the same result.
using PairEdit = std::function<void(DataPosition position, std::int64_t number, EncodedPair& pair)>;

// The endless sequence of updates, epoch after epoch, in memory that does not grow with the corpus.
//
// An update takes consecutive places of the epoch's order within update_tokens, so its pairs do not depend on
// the size of batches. A pair larger than a budget goes alone. An epoch's last update may be short.
class BatchStream {
 public:
  // The store must outlive the stream. Throws Error if an epoch has no places.
  BatchStream(const PairStore& store, std::vector<CorpusExtent> corpora, EndMarkers markers,
              BatchLimits limits, std::uint64_t seed, DataPosition position = {}, Sharing sharing = {},
              PairEdit edit = {}, SoftmaxSampling softmax = {});

  // Never empty for the first worker. Several workers exchange lengths in here, so all must call it at the
  // same point. If the store throws, the position stays where it was.
  Update next(std::optional<std::int64_t> most_pairs = {});

  // Where the next update starts: {epoch + 1, 0} after the last of an epoch.
  [[nodiscard]] DataPosition position() const { return position_; }
  [[nodiscard]] std::int64_t epoch_pairs() const { return epoch_pairs_; }

 private:
  // [vocab], from the start of the first epoch, so that a resumed run counts the same.
  [[nodiscard]] std::vector<std::int64_t> count_target_pieces(std::int64_t vocab) const;
  // Fills `pair` with the one of that number, which stands at `place`.
  Load read(std::int64_t place, std::int64_t number, EncodedPair& pair) const;
  // The pairs from `first_place` that fit an update, but no more than `room`.
  [[nodiscard]] Update pack(std::int64_t first_place, std::int64_t room) const;
  Update pack_share(std::int64_t room);
  void move_to(std::int64_t place);

  const PairStore* store_;
  std::vector<CorpusExtent> corpora_;
  EndMarkers markers_;
  BatchLimits limits_;
  std::uint64_t seed_;
  DataPosition position_;
  std::int64_t epoch_pairs_;
  EpochOrder order_;
  PairEdit edit_;
  std::optional<SoftmaxSampler> sampler_;
  std::optional<ShareFinder> shares_;  // unset for a lone worker, which need not look ahead
};

}  // namespace verto::data
