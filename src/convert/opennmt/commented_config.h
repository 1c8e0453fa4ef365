#pragma once

#include <string>

#include "convert/opennmt/conversion.h"

namespace verto::convert {

// The entries with a reason: those that make training differ, or else the stated ones that do not.
std::vector<const PeerEntry*> listed_entries(PeerConfig& peer, bool that_matter);

// Verto's YAML, with each setting's sources beside it and the listed entries at the end.
std::string commented_config(const Conversion& conversion, const std::vector<std::string>& files);

}  // namespace verto::convert
