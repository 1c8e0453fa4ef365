#pragma once

#include <string>
#include <vector>

#include "common/findings.h"

namespace verto::convert {

struct OpenNmtImport {
  std::vector<std::string> files;  // one for OpenNMT-py; for OpenNMT-tf, later ones win
  std::string model_type;          // the flags of OpenNMT-tf's onmt-main
  bool auto_config = false;
};

// The text of a Verto config with the same meaning. What it cannot keep goes to `findings`, as a warning if
// training then differs and as a note if not. Throws Error.
std::string import_opennmt_config(const OpenNmtImport& request, Findings& findings);

}  // namespace verto::convert
