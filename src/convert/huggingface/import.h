#pragma once

#include <filesystem>

#include "common/findings.h"
#include "model/model_folder.h"

namespace verto::convert {

// Reads a Marian model of Transformers, or whatever export_huggingface wrote. Adds warnings to `findings`.
model::Model import_huggingface(const std::filesystem::path& path, Findings& findings);

}  // namespace verto::convert
