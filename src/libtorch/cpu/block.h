#pragma once

#include "libtorch/cpu/layers.h"

namespace verto::cpu {

// A residual block: stream += dropout(last linear map(body(input))), with its norm before or after.
class Block {
 public:
  Block(Context& context, Side side, const NormSlots& norm, const LinearSlots& last)
      : context_(context), side_(side), last_(last), norm_(context, norm) {}
  virtual ~Block() = default;

  // Both work in place on [tokens, width].
  void forward(Matrix stream);
  void backward(Matrix gradient);

 protected:
  // Returns the input of the last linear map, which the body keeps.
  virtual Matrix body(Matrix input) = 0;
  // May overwrite `inner_gradient`.
  virtual void body_backward(Matrix input_gradient, Write write, Matrix inner_gradient, Matrix input) = 0;

  [[nodiscard]] DropoutSite dropout(Site::Kind kind) const {
    return context_.dropout({kind, side_, last_.weight});
  }

  Context& context_;
  Side side_;

 private:
  [[nodiscard]] bool norm_first() const { return context_.architecture.norm == NormPlacement::pre; }

  LinearSlots last_;
  Norm norm_;
  Buffer input_;  // [tokens, width]
  Matrix inner_;
};

class FeedForwardBlock : public Block {
 public:
  FeedForwardBlock(Context& context, Side side, const FeedForwardSlots& slots)
      : Block(context, side, slots.norm, slots.outer), slots_(slots.inner) {}

 private:
  Matrix body(Matrix input) override;
  void body_backward(Matrix input_gradient, Write write, Matrix inner_gradient, Matrix input) override;

  LinearSlots slots_;
  Buffer activated_;  // [tokens, feed_forward]
  Buffer slopes_;     // the same; unused with ReLU
};

}  // namespace verto::cpu
