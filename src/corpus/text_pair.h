#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace verto {

// A sentence and its translation, the same in whatever form they were saved: UTF-8, without LF, and
// without spaces, tabs or CRs at either end. The text lives until the reader is next used.
struct TextPair {
  std::string_view source;
  std::string_view target;
  std::int64_t line = 0;  // where its record starts, from 1
  bool source_is_valid = true;
  bool target_is_valid = true;
};

std::uint64_t hash_pair(const TextPair& pair);  // of its text

// What diagnostics call a corpus.
struct CorpusNames {
  std::string key;          // "data.train[0]" or "data.valid"
  std::string source_file;  // the two are equal for a file that holds both sides
  std::string target_file;
  std::string encoding;         // as configured
  std::string encoding_origin;  // "en-de.yaml:7 data.encoding"

  [[nodiscard]] std::string files() const {
    return source_file == target_file ? source_file : source_file + " and " + target_file;
  }
};

}  // namespace verto
