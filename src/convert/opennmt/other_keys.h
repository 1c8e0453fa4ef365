#pragma once

#include "convert/opennmt/conversion.h"

namespace verto::convert {

// Gives a reason to each stated key that was neither carried over nor explained.
void explain_other_keys(PeerConfig& peer);

}  // namespace verto::convert
