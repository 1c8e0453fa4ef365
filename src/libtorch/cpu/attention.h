#pragma once

#include "libtorch/cpu/block.h"

namespace verto::cpu {

// The encoder's output, which every decoder layer reads and adds a gradient to. Both [source tokens, width].
struct Encoded {
  Buffer states;
  Buffer gradient;
};

// Attention straight on packed rows, one head of one sentence at a time.
class AttentionBlock : public Block {
 public:
  using Block::Block;

 protected:
  // Each is [tokens, width] within wider rows.
  struct Projections {
    HeadRows query;
    HeadRows key;
    HeadRows value;
  };

  Matrix attend(Side key_side, const Projections& projections);
  void attend_backward(Matrix attended_gradient, const Projections& gradients);

 private:
  // Calls `work(head, its place, scratch)`, on all threads.
  template <typename Work>
  void for_heads(const Work& work);

  Side key_side_ = Side::source;
  Projections projections_;
  Buffer attended_;  // [tokens, width]
};

class SelfAttentionBlock : public AttentionBlock {
 public:
  SelfAttentionBlock(Context& context, Side side, const SelfAttentionSlots& slots)
      : AttentionBlock(context, side, slots.norm, slots.output), slots_(slots.query_key_value) {}

 private:
  Matrix body(Matrix input) override;
  void body_backward(Matrix input_gradient, Write write, Matrix inner_gradient, Matrix input) override;

  LinearSlots slots_;
  Buffer projected_;  // [tokens, 3 * width]
};

class CrossAttentionBlock : public AttentionBlock {
 public:
  CrossAttentionBlock(Context& context, const CrossAttentionSlots& slots, const Encoded& encoded)
      : AttentionBlock(context, Side::target, slots.norm, slots.output), slots_(slots), encoded_(encoded) {}

 private:
  Matrix body(Matrix input) override;
  void body_backward(Matrix input_gradient, Write write, Matrix inner_gradient, Matrix input) override;

  CrossAttentionSlots slots_;
  const Encoded& encoded_;
  Buffer queries_;          // [target tokens, width]
  Buffer keys_and_values_;  // [source tokens, 2 * width]
};

}  // namespace verto::cpu
