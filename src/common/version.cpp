#include "verto/version.h"

namespace verto {

std::string_view version() {
  return VERTO_VERSION;
}

}  // namespace verto
