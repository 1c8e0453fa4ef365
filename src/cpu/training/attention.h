#pragma once

#include "cpu/training/block.h"

namespace verto::cpu {

// The encoder's output, which every decoder layer reads and adds a gradient to. Both [source tokens, width].
struct Encoded {
  Buffer states;
  Buffer gradient;  // empty if nothing in the encoder is trained
};

// Attention straight on packed rows, one head of one sentence at a time.
class AttentionBlock : public Block {
 public:
  AttentionBlock(Context& context, Side side, const model::Sublayer& sublayer, RelativeBias* bias)
      : Block(context, side, sublayer), bias_(bias) {}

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

  RelativeBias* bias_;  // may be null

  Side key_side_ = Side::source;
  Projections projections_;
  Buffer attended_;  // [tokens, width]
};

class SelfAttentionBlock : public AttentionBlock {
 public:
  SelfAttentionBlock(Context& context, Side side, const model::Sublayer& sublayer,
                     const model::SelfAttention& body, RelativeBias* bias)
      : AttentionBlock(context, side, sublayer, bias), slots_(body.query_key_value) {}

 private:
  Matrix body(Matrix input) override;
  void body_backward(Matrix input_gradient, Write write, Matrix inner_gradient, Matrix input) override;

  model::Linear slots_;
  Buffer projected_;  // [tokens, 3 * width]
};

class CrossAttentionBlock : public AttentionBlock {
 public:
  CrossAttentionBlock(Context& context, const model::Sublayer& sublayer, const model::CrossAttention& body,
                      const Encoded& encoded)
      : AttentionBlock(context, Side::target, sublayer, nullptr), slots_(body), encoded_(encoded) {}

 private:
  Matrix body(Matrix input) override;
  void body_backward(Matrix input_gradient, Write write, Matrix inner_gradient, Matrix input) override;

  model::CrossAttention slots_;
  const Encoded& encoded_;
  Buffer queries_;          // [target tokens, width]
  Buffer keys_and_values_;  // [source tokens, 2 * width]
};

}  // namespace verto::cpu
