#include "shards/validation_text.h"

#include "base/document.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/safe_write.h"

namespace verto {
namespace {

constexpr std::string_view valid_source_name = "valid.source.txt";
constexpr std::string_view valid_target_name = "valid.target.txt";

std::string write_sentences(const std::filesystem::path& path, const std::vector<std::string>& sentences) {
  AtomicFile file(path);
  Hasher hasher;
  for (const std::string& sentence : sentences) {
    for (const std::string_view bytes : {std::string_view(sentence), std::string_view("\n")}) {
      file.write(bytes);
      hasher.add_bytes(bytes);
    }
  }
  file.commit();
  return hasher.digest();
}

std::vector<std::string> read_sentences(const std::filesystem::path& path, const std::string& checksum,
                                        std::int64_t count) {
  if (!is_file(path)) throw Error(damaged_file(path, "is missing", shards_remedy));
  const MappedFile file(path);
  std::string_view rest = file.bytes();
  if (hash_bytes(rest) != checksum) {
    throw Error(damaged_file(path, "does not match its checksum", shards_remedy));
  }
  std::vector<std::string> sentences;
  for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
    sentences.emplace_back(rest.substr(0, end));
    rest.remove_prefix(end + 1);
  }
  if (std::ssize(sentences) != count) {
    throw Error(damaged_file(path, "does not have the lines that the manifest counts", shards_remedy));
  }
  return sentences;
}

}  // namespace

ValidationRecord write_validation_text(const std::filesystem::path& folder, const ValidationText& text) {
  return {write_sentences(folder / valid_source_name, text.sources),
          write_sentences(folder / valid_target_name, text.targets)};
}

ValidationText read_validation_text(const std::filesystem::path& folder, const Manifest& manifest) {
  const std::int64_t count = manifest.figures.valid_pairs;
  return {read_sentences(folder / valid_source_name, manifest.validation.source_checksum, count),
          read_sentences(folder / valid_target_name, manifest.validation.target_checksum, count)};
}

}  // namespace verto
