#pragma once

#include <filesystem>

#include "common/document.h"
#include "common/findings.h"

namespace verto::cli {

// What a path is and what made it, with "kind" first. Throws Error if it is damaged or nothing of Verto's,
// except that what is wrong with one part of a run goes to `findings`, and the other parts are described.
Json inspect_path(const std::filesystem::path& path, Findings& findings);

}  // namespace verto::cli
