#include "model/initialization.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/hash.h"
#include "common/letter_case.h"
#include "common/random.h"
#include "common/text.h"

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

// The letter without its accent or its capital, or else the unknown piece.
TokenId nearest_letter(const tokenizer::Tokenizer& tokenizer, std::string_view character) {
  std::string storage;
  const std::string_view decomposed =
      tokenizer::normalize(character, Side::target, tokenizer::Normalization::nfd, storage);
  const std::string plain(decomposed.empty() ? character : characters_of(decomposed).front());
  for (const std::string& letter : {lower_case(character), plain, lower_case(plain)}) {
    if (const std::optional<TokenId> id = tokenizer.id_of(letter)) return *id;
  }
  return tokenizer.unknown_id();
}

// For each old row, the new rows that it adds to, and with what weight.
using RowMoves = std::multimap<std::int64_t, std::pair<std::int64_t, float>>;

// A new character starts halfway between the nearest letter and the unknown piece, which stood for it.
RowMoves row_moves(const OldIds& ids, const tokenizer::Tokenizer& tokenizer, const tokenizer::Tokenizer& old,
                   bool blends) {
  RowMoves moves;
  for (TokenId id = 0; id < std::ssize(ids); ++id) {
    if (ids[id]) {
      moves.insert({*ids[id], {id, 1}});
    } else if (blends && characters_of(tokenizer.piece(id)).size() == 1) {
      moves.insert({{old.unknown_id(), {id, 0.5F}}, {nearest_letter(old, tokenizer.piece(id)), {id, 0.5F}}});
    }
  }
  return moves;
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
    // An embedding's rows start at unit length, whatever the vocabulary's size. The rest is Glorot's.
    const double bound = spec.role == TensorRole::embedding
                             ? std::sqrt(3 / static_cast<double>(sizes[1]))
                             : std::sqrt(6 / static_cast<double>(sizes[0] + sizes[1]));
    Random random(derive_key({seed, hash64(spec.name)}));
    for (float& value : values) value = static_cast<float>(bound * ((2 * random.uniform()) - 1));
  }
}

CarriedPieces carry_weights_over(StoredModel& old, const Architecture& architecture,
                                 const tokenizer::TokenizerPair& tokenizers, std::span<float> weights) {
  const ModelDescription& base = old.description();
  const OldIds source = old_ids_of(tokenizers.source, base.tokenizers.source);
  const OldIds target = old_ids_of(tokenizers.target, base.tokenizers.target);
  // A new tokenizer may spell the decoder's start otherwise: <s> for Marian's <pad>. The end keeps its own
  // row.
  OldIds decoder = target;
  const std::optional<TokenId> start = architecture.decoder_start;
  if (start && start != architecture.target_end) decoder[*start] = base.info.architecture.decoder_start;

  // Where slots are tied, the last of these stands.
  const TensorTable table(architecture);
  const bool blends = !base.info.family.empty();
  std::map<TensorSlot, RowMoves> moves;
  moves[table.encoder.embedding] = row_moves(source, tokenizers.source, base.tokenizers.source, blends);
  moves[table.output] = row_moves(target, tokenizers.target, base.tokenizers.target, blends);
  if (table.output_bias) moves[*table.output_bias] = moves[table.output];
  moves[table.decoder.embedding] = row_moves(decoder, tokenizers.target, base.tokenizers.target, blends);
  const auto row_of = [&](TensorSlot slot, std::size_t row) {
    const std::size_t size = table.tensors[slot].shape.size_of("width").value_or(1);
    return weights.subspan(table.tensors[slot].offset + (row * size), size);
  };
  for (const auto& [slot, rows] : moves) {
    for (const auto& move : rows) std::ranges::fill(row_of(slot, move.second.first), 0.0F);
  }

  const TensorTable old_table(base.info.architecture);
  old.read_weights([&](TensorSlot slot, std::size_t first, std::span<const float> values) {
    const TensorSpec& spec = table.tensors.at(slot);
    const auto rows = moves.find(slot);
    if (rows == moves.end()) {
      require_shape(spec.name, old_table.tensors[slot].shape, spec.shape);
      std::ranges::copy(values, &weights[spec.offset + first]);
      return;
    }
    const std::size_t size = row_of(slot, 0).size();
    const auto end = rows->second.lower_bound(static_cast<std::int64_t>((first + values.size()) / size));
    for (const auto& [old_row, move] :
         std::ranges::subrange(rows->second.lower_bound(static_cast<std::int64_t>(first / size)), end)) {
      const std::span<float> row = row_of(slot, move.first);
      for (std::size_t column = 0; column < size; ++column)
        row[column] += move.second * values[(old_row * size) - first + column];
    }
  });
  return {count_known(source), count_known(target)};
}

}  // namespace verto::model
