#include "train/backend.h"

#include "base/backend_library.h"

namespace verto {

const TrainingEntry& libtorch_training() {
  return *static_cast<const TrainingEntry*>(libtorch_entry_point("verto_training_entry"));
}

}  // namespace verto
