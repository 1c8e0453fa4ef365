#include "model/initialization.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/hash.h"
#include "common/random.h"

namespace verto::model {
namespace {

// For each id of `tokenizer`, the id that its piece has in the old one.
using OldIds = std::vector<std::optional<TokenId>>;

OldIds old_ids_of(const tokenizer::Tokenizer& tokenizer, const tokenizer::Tokenizer& old_tokenizer) {
  const bool is_same = tokenizer.identity() == old_tokenizer.identity();
  OldIds ids(tokenizer.size());
  for (TokenId id = 0; id < tokenizer.size(); ++id)
    ids[id] = is_same && id < old_tokenizer.size() ? id : old_tokenizer.id_of(tokenizer.piece(id));
  return ids;
}

std::int64_t count_known(const OldIds& ids) {
  return std::ssize(ids) - std::ranges::count(ids, std::optional<TokenId>());
}

std::multimap<std::size_t, std::size_t> new_rows_by_old(const OldIds& ids) {
  std::multimap<std::size_t, std::size_t> rows;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (ids[row]) rows.emplace(*ids[row], row);
  }
  return rows;
}

}  // namespace

void initialize_weights(const TensorTable& table, std::uint64_t seed, std::span<float> weights) {
  for (const TensorSpec& spec : table.tensors) {
    const std::span<float> values = weights.subspan(spec.offset, spec.shape.count());
    if (spec.role == TensorRole::gain || spec.role == TensorRole::bias || spec.role == TensorRole::update) {
      std::ranges::fill(values, spec.role == TensorRole::gain ? 1 : 0);
      continue;
    }
    const std::vector<std::int64_t> sizes = spec.shape.sizes();
    const double bound = std::sqrt(6 / static_cast<double>(sizes[0] + sizes[1]));
    Random random(derive_key({seed, hash64(spec.name)}));
    for (float& value : values) value = static_cast<float>(bound * ((2 * random.uniform()) - 1));
  }
}

CarriedPieces carry_weights_over(StoredModel& old, const TensorTable& table,
                                 const tokenizer::TokenizerPair& tokenizers, std::span<float> weights) {
  const ModelDescription& base = old.description();
  const OldIds source = old_ids_of(tokenizers.source, base.tokenizers.source);
  const OldIds target = old_ids_of(tokenizers.target, base.tokenizers.target);
  // A new tokenizer may spell the decoder's start otherwise: <s> for Marian's <pad>. The end keeps its own
  // row.
  OldIds decoder = target;
  const std::optional<TokenId> start = base.info.architecture.decoder_start;
  if (start && tokenizers.target.identity() != base.tokenizers.target.identity() &&
      tokenizers.target.start_id() != tokenizers.target.end_id())
    decoder[tokenizers.target.start_id()] = start;

  // Where slots are tied, the last of these stands.
  std::map<TensorSlot, std::multimap<std::size_t, std::size_t>> moves;
  moves[table.encoder.embedding] = new_rows_by_old(source);
  moves[table.output] = new_rows_by_old(target);
  if (table.output_bias) moves[*table.output_bias] = moves[table.output];
  moves[table.decoder.embedding] = new_rows_by_old(decoder);

  const TensorTable old_table(base.info.architecture);
  old.read_weights([&](TensorSlot slot, std::size_t first, std::span<const float> values) {
    const TensorSpec& spec = table.tensors.at(slot);
    const auto rows = moves.find(slot);
    if (rows == moves.end()) {
      require_shape(spec.name, old_table.tensors[slot].shape, spec.shape);
      std::ranges::copy(values, &weights[spec.offset + first]);
      return;
    }
    const std::size_t size = spec.shape.size_of("width").value_or(1);
    for (auto move = rows->second.lower_bound(first / size);
         move != rows->second.end() && move->first * size < first + values.size(); ++move)
      std::copy_n(&values[(move->first * size) - first], size, &weights[spec.offset + (move->second * size)]);
  });
  return {count_known(source), count_known(target)};
}

}  // namespace verto::model
