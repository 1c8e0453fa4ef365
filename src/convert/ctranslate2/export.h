#pragma once

#include <filesystem>
#include <string>

#include "model/model_folder.h"

namespace verto::convert {

// Writes a CTranslate2 model, with its SentencePiece models, into an existing folder, which is normally a
// StagedFolder's. Refuses a model that the format cannot express.
void export_ctranslate2(const std::filesystem::path& folder, const model::Model& model);

// A few lines of Python that translate with the export in `folder`.
std::string ctranslate2_usage(const std::filesystem::path& folder, const model::ModelDescription& model);

}  // namespace verto::convert
