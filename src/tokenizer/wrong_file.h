#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "verto/diagnostic.h"

namespace verto::tokenizer {

// Says what was given in place of a SentencePiece model. `origin` is normally the file's path.
Diagnostic not_a_tokenizer(std::string_view bytes, const std::string& origin);

// The NAME.model that SentencePiece writes beside NAME.vocab, if it is there.
std::optional<std::filesystem::path> tokenizer_beside(const std::filesystem::path& wrong_file);

}  // namespace verto::tokenizer
