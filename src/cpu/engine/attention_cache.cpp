#include "cpu/engine/attention_cache.h"

#include <ranges>
#include <utility>

namespace verto::cpu {

AttentionCache::Token* AttentionCache::extend(Token* previous) {
  if (unused_.empty())
    unused_.push_back(&tokens_.emplace_back(Token{AlignedArray<float>(floats_per_token_)}));
  Token* token = unused_.back();
  unused_.pop_back();
  token->previous = previous;
  token->holders = 1;
  if (previous != nullptr) ++previous->holders;
  return token;
}

AttentionCache::Token* AttentionCache::lengthen(Token* last, std::size_t count) {
  for (; count > 0; --count) release(std::exchange(last, extend(last)));
  return last;
}

void AttentionCache::release(Token* token) {
  for (; token != nullptr && --token->holders == 0; token = token->previous) unused_.push_back(token);
}

void AttentionCache::list(const Token* last, std::span<float*> values) {
  for (float*& place : std::views::reverse(values)) {
    place = last->values.data();
    last = last->previous;
  }
}

}  // namespace verto::cpu
