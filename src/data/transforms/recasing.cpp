#include "data/transforms/recasing.h"

#include <algorithm>

#include "common/letter_case.h"
#include "common/random.h"

namespace verto::data {

void Recasing::apply(const tokenizer::Tokenizer& tokenizer, std::uint64_t seed, DataPosition position,
                     TokenIds& source) const {
  constexpr std::uint64_t purpose = 0x726563617365;  // "recase"
  Random random(derive_key({purpose, seed, static_cast<std::uint64_t>(position.epoch),
                            static_cast<std::uint64_t>(position.place)}));
  // Ids with an unknown piece no longer spell their text.
  if (random.uniform() >= share || std::ranges::count(source, tokenizer.unknown_id()) > 0) return;
  TokenIds lowered = tokenizer.encode(lower_case(tokenizer.decode(source)));
  if (!lowered.empty() && std::ssize(lowered) <= longest_source) source = std::move(lowered);
}

}  // namespace verto::data
