#pragma once

#include "convert/opennmt/conversion.h"

namespace verto::convert {

// Subword sampling, freezing and the moving average. Call these after the tokenizer and the model are
// converted.
void convert_py_methods(Conversion& conversion);
void convert_tf_methods(Conversion& conversion);

}  // namespace verto::convert
