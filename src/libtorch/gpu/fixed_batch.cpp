#include "libtorch/gpu/fixed_batch.h"

#include <algorithm>
#include <numeric>

namespace verto::libtorch::gpu {
namespace {

std::int64_t groups_of(std::int64_t size, std::int64_t count) {
  return (count + size - 1) / size;
}

std::span<const TokenId> sentence_of(const data::PackedSentences& side, std::int64_t index) {
  return std::span(side.ids).subspan(side.offsets[index], side.offsets[index + 1] - side.offsets[index]);
}

struct SideLayout {
  std::span<std::int32_t> ids;
  std::span<std::int32_t> positions;
  std::span<std::int32_t> offsets;
};

void lay_out_side(const data::PackedSentences& side, std::int64_t fillers, TokenId id,
                  const SideLayout& layout) {
  std::fill(std::ranges::copy(side.ids, layout.ids.begin()).out, layout.ids.end(), id);
  auto offset = std::ranges::copy(side.offsets, layout.offsets.begin()).out;
  const std::int64_t tail = std::ssize(layout.ids) - side.tokens();
  for (std::int64_t filler = 1; filler <= fillers; ++filler) {
    *offset++ = static_cast<std::int32_t>(side.tokens() + (tail * filler / fillers));
  }
  std::fill(offset, layout.offsets.end(), static_cast<std::int32_t>(layout.ids.size()));
  for (std::size_t sentence = 0; sentence + 1 < layout.offsets.size(); ++sentence) {
    std::iota(layout.positions.begin() + layout.offsets[sentence],
              layout.positions.begin() + layout.offsets[sentence + 1], 0);
  }
}

}  // namespace

FixedShape::FixedShape(const training::BatchBounds& wanted) : bounds(wanted) {
  constexpr std::int64_t tile = 128;           // of rows, in fused attention and in matrix products
  constexpr std::int64_t most_pairs = 32'768;  // a kernel's grid holds 65,535 sentences
  bounds.tokens = std::max(bounds.tokens, bounds.longest);
  bounds.longest = groups_of(tile, bounds.longest) * tile;
  bounds.pairs = std::clamp<std::int64_t>(bounds.pairs, 1, most_pairs);
  // When one side is full, the other may need every filler, and each of those needs a token on both.
  tokens = groups_of(tile, bounds.tokens) * tile;
  while (tokens - bounds.tokens < groups_of(bounds.longest, tokens)) tokens += tile;
  sentences = bounds.pairs + groups_of(bounds.longest, tokens);
}

training::BatchBounds bounds_of(const data::Batch& batch) {
  training::BatchBounds bounds{.tokens = std::max(batch.source.tokens(), batch.target.tokens()),
                               .pairs = batch.source.sentences()};
  for (std::int64_t pair = 0; pair < bounds.pairs; ++pair) {
    bounds.longest = std::max<std::int64_t>({bounds.longest, std::ssize(sentence_of(batch.source, pair)),
                                             std::ssize(sentence_of(batch.target, pair))});
  }
  return bounds;
}

data::Batch take_within(const data::Batch& batch, std::int64_t first, const training::BatchBounds& bounds) {
  data::Batch taken;
  const std::int64_t end = std::min(batch.source.sentences(), first + bounds.pairs);
  for (std::int64_t pair = first; pair < end; ++pair) {
    const std::int64_t tokens = std::max(batch.source.offsets[pair + 1] - batch.source.offsets[first],
                                         batch.target.offsets[pair + 1] - batch.target.offsets[first]);
    if (pair > first && tokens > bounds.tokens) break;
    taken.source.add(sentence_of(batch.source, pair), std::nullopt);
    taken.target.add(sentence_of(batch.target, pair), std::nullopt);
    taken.pair_numbers.push_back(batch.pair_numbers[pair]);
    taken.places.push_back(batch.places[pair]);
  }
  return taken;
}

void lay_out(const data::Batch& batch, const FixedShape& shape, TokenId filler_id,
             std::span<std::int32_t> values) {
  const auto part = [&](FixedShape::Part which) {
    return values.subspan(which * shape.tokens, shape.tokens);
  };
  const auto offsets = values.subspan(shape.offsets_start());
  const std::int64_t longer_tail = shape.tokens - std::min(batch.source.tokens(), batch.target.tokens());
  const std::int64_t fillers = groups_of(shape.bounds.longest, longer_tail);
  lay_out_side(
      batch.source, fillers, 0,
      {part(FixedShape::source_ids), part(FixedShape::source_positions), offsets.first(shape.sentences + 1)});
  lay_out_side(
      batch.target, fillers, filler_id,
      {part(FixedShape::target_ids), part(FixedShape::target_positions), offsets.last(shape.sentences + 1)});
  const auto is_real = part(FixedShape::target_is_real);
  std::fill(std::fill_n(is_real.begin(), batch.target.tokens(), 1), is_real.end(), 0);
}

}  // namespace verto::libtorch::gpu
