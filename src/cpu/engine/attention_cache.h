#pragma once

#include <deque>
#include <span>
#include <vector>

#include "cpu/engine/aligned_array.h"

namespace verto::cpu {

// The keys and values that decoding attends to, as a tree of tokens. A sentence's source is a chain, and each
// hypothesis a chain that goes on from it. Appending a token or reordering a beam therefore copies nothing,
// and a token's memory is reused as soon as no hypothesis descends from it.
class AttentionCache {
 public:
  struct Token {
    AlignedArray<float> values;  // [decoder layers, 2, attention width]
    Token* previous = nullptr;
    int holders = 0;  // the tokens that follow it, and whoever made it until release()
  };

  explicit AttentionCache(std::size_t floats_per_token) : floats_per_token_(floats_per_token) {}

  // `previous` may be null. The caller holds the result.
  Token* extend(Token* previous);
  // Adds `count` tokens. The caller's hold moves from `last`, which may be null, to the result.
  Token* lengthen(Token* last, std::size_t count);
  void release(Token* token);

  // Fills `values` with those of the chain's latest tokens, oldest first.
  static void list(const Token* last, std::span<float*> values);

  [[nodiscard]] std::size_t tokens_allocated() const { return tokens_.size(); }

 private:
  std::size_t floats_per_token_;
  std::deque<Token> tokens_;
  std::vector<Token*> unused_;
};

}  // namespace verto::cpu
