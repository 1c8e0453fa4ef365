#pragma once

#include "cpu/training/layers.h"
#include "cpu/training/linear.h"

namespace verto::cpu {

// A residual block: stream += dropout(last linear map(body(input))), with its norm before or after.
class Block {
 public:
  Block(Context& context, Side side, const model::Sublayer& sublayer)
      : context_(context),
        side_(side),
        is_pre_norm_(sublayer.is_pre_norm),
        last_(sublayer.output),
        norm_(context, sublayer.norm) {}
  virtual ~Block() = default;

  // Both work in place on [tokens, width].
  void forward(Matrix stream);
  void backward(Matrix gradient);

 protected:
  // Returns the input of the last linear map, which the body keeps.
  virtual Matrix body(Matrix input) = 0;
  // May overwrite `inner_gradient`.
  virtual void body_backward(Matrix input_gradient, Write write, Matrix inner_gradient, Matrix input) = 0;

  [[nodiscard]] DropoutSite dropout(model::Site::Kind kind) const {
    return context_.dropout({kind, side_, last_.weight});
  }

  Context& context_;
  Side side_;

 private:
  bool is_pre_norm_;

  model::Linear last_;
  NormLayer norm_;
  Buffer input_;  // [tokens, width]
  Matrix inner_;
};

class FeedForwardBlock : public Block {
 public:
  FeedForwardBlock(Context& context, Side side, const model::Sublayer& sublayer,
                   const model::FeedForward& body)
      : Block(context, side, sublayer), body_(body) {}

 private:
  Matrix body(Matrix input) override;
  void body_backward(Matrix input_gradient, Write write, Matrix inner_gradient, Matrix input) override;

  model::FeedForward body_;
  Buffer activated_;  // [tokens, feed_forward], followed in each row by what a gate multiplies
  Buffer slopes_;     // [tokens, feed_forward]; unused with ReLU
  Buffer gated_;      // [tokens, feed_forward]; unused without a gate
};

}  // namespace verto::cpu
