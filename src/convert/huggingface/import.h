#pragma once

#include <filesystem>

#include "common/findings.h"
#include "model/model_folder.h"

namespace verto {

// Reads a Marian model of Transformers, or whatever export_huggingface wrote. Adds warnings to `findings`.
Model import_huggingface(const std::filesystem::path& path, Findings& findings);

}  // namespace verto
