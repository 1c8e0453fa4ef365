#include "model/backend_entry.h"

#include "common/backend_library.h"

namespace verto::model {

const InferenceEntry& libtorch_inference() {
  return *static_cast<const InferenceEntry*>(libtorch_entry_point("verto_inference_entry"));
}

}  // namespace verto::model
