#pragma once

#include <filesystem>
#include <string>

namespace verto {

// The extension of a file's content, in lower case: ".tsv" for a.TSV.gz, or for a zip archive that holds
// a.tsv. Refuses kinds that hold no plain text, such as .xlsx, and an archive of several files.
std::string content_extension(const std::filesystem::path& path);

}  // namespace verto
