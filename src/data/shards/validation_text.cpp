#include "data/shards/validation_text.h"

#include "common/document.h"
#include "common/files.h"
#include "common/hash.h"
#include "common/safe_write.h"

namespace verto::data {
namespace {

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

ValidationText read_set(const std::filesystem::path& folder, const std::string& set,
                        const ValidationRecord& record, std::int64_t count) {
  return {read_sentences(folder / (set + ".source.txt"), record.source_checksum, count),
          read_sentences(folder / (set + ".target.txt"), record.target_checksum, count)};
}

}  // namespace

ValidationRecord write_validation_text(const std::filesystem::path& folder, const ValidationText& text,
                                       const std::string& set) {
  return {write_sentences(folder / (set + ".source.txt"), text.sources),
          write_sentences(folder / (set + ".target.txt"), text.targets)};
}

ValidationText read_validation_text(const std::filesystem::path& folder, const Manifest& manifest) {
  return read_set(folder, "valid", manifest.validation, manifest.stats.valid_pairs);
}

ValidationText read_test_text(const std::filesystem::path& folder, const Manifest& manifest) {
  return manifest.test_text ? read_set(folder, "test", *manifest.test_text, manifest.stats.test_pairs)
                            : ValidationText();
}

}  // namespace verto::data
