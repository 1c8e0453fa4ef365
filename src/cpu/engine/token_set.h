#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>
#include "common/tokens.h"

namespace verto::cpu {

// Sorts ids and drops their repeats, with a bit for each id of a vocabulary.
class TokenSet {
 public:
  explicit TokenSet(std::size_t vocabulary) : words_((vocabulary + 63) / 64) {}

  void add(TokenId id) {
    words_[static_cast<std::size_t>(id) / 64] |= std::uint64_t{1} << (static_cast<std::size_t>(id) % 64);
  }
  void add(std::span<const TokenId> ids) {
    for (const TokenId id : ids) add(id);
  }

  // Replaces `ids` with those of the set, in rising order, and empties it.
  void move_to(TokenIds& ids) {
    ids.clear();
    for (std::size_t index = 0; index < words_.size(); ++index) {
      for (std::uint64_t& word = words_[index]; word != 0; word &= word - 1)
        ids.push_back(static_cast<TokenId>((index * 64) + std::countr_zero(word)));
    }
  }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace verto::cpu
