#include "tokenizer/wrong_file.h"

#include <fmt/format.h>

#include "common/files.h"
#include "common/text.h"

namespace verto::tokenizer {
namespace {

// Such as "<unk>\t0" or "▁the\t-3.2".
bool is_piece_and_score(std::string_view line) {
  const std::size_t tab = line.find('\t');
  return tab != std::string_view::npos && tab + 1 < line.size() &&
         line.find_first_not_of("0123456789+-.e\r", tab + 1) == std::string_view::npos;
}

std::string_view what_it_is(std::string_view bytes) {
  if (bytes.empty()) return "is empty";
  const std::string_view first_line = bytes.substr(0, bytes.find('\n'));
  if (is_piece_and_score(first_line)) {
    return "is a .vocab file: a text list of pieces and scores, without the rules for splitting text";
  }
  if (bytes.starts_with("\x1f\x8b")) return "is compressed with gzip";
  if (bytes.starts_with("PK\x03\x04")) return "is a zip archive";
  if (bytes.starts_with("version https://git-lfs"))
    return "is a Git LFS pointer to a file that was not fetched";
  if (bytes.starts_with("#version")) return "is a list of BPE merges";
  if (bytes.starts_with('{')) return "is JSON, such as a vocab.json or tokenizer.json";
  if (bytes.size() > 2 && bytes[0] == '\n' && bytes[2] == '\n' && !is_valid_utf8(bytes)) {
    return "begins like one, but is cut short or damaged";
  }
  return is_valid_utf8(bytes) ? "is plain text" : "is a binary file of another kind";
}

}  // namespace

std::optional<std::filesystem::path> tokenizer_beside(const std::filesystem::path& wrong_file) {
  std::filesystem::path model = wrong_file;
  model.replace_extension(".model");
  if (model == wrong_file || !is_file(model)) return std::nullopt;
  return model;
}

Diagnostic not_a_tokenizer(std::string_view bytes, const std::string& origin) {
  const auto beside = tokenizer_beside(origin);
  return Diagnostic::error("not-a-tokenizer", fmt::format("{} is not a SentencePiece model", origin))
      .at(origin, std::string(what_it_is(bytes)))
      .fixed_by(beside ? fmt::format("give {}, the binary model beside it", beside->string())
                       : "give the binary .model (or .spm) file that SentencePiece wrote");
}

}  // namespace verto::tokenizer
