#pragma once

#include <functional>
#include <string_view>

#include "convert/huggingface/tensor_view.h"

namespace verto::convert::huggingface {

// The tensors of a state dictionary that torch.save wrote, as a zip archive or in the layout before
// PyTorch 1.6. They view `bytes`. Throws Unreadable or ForbiddenGlobal. Checking an archive reads all
// of it, with a call of `between_blocks` every few megabytes.
TensorViews read_torch_file(std::string_view bytes, const std::function<void()>& between_blocks = [] {});

}  // namespace verto::convert::huggingface
