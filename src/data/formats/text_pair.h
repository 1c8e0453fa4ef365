#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace verto::data {

// Why a record of a corpus is not trained on.
enum class DropReason {
  empty,
  invalid_text,
  too_long,
  length_ratio,
  duplicate,
  held_out,  // for validation
  held_for_test,
  overlap,         // it shares its source with a pair on the other side of the split
  heading,         // a table's title, or a header among its pairs
  other_language,  // a unit of a translation memory without the two languages
  no_segment,      // a unit of a translation memory with a <tuv> that has no <seg>
};

// A sentence and its translation, the same in whatever form they were saved: UTF-8, without LF, and
// without spaces, tabs or CRs at either end. The text lives until the reader is next used.
struct TextPair {
  std::string_view source;
  std::string_view target;
  std::int64_t line = 0;  // where its record starts, from 1
  bool source_is_valid = true;
  bool target_is_valid = true;
  std::optional<DropReason> not_a_pair;  // set for a record that is given only so that it can be listed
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

}  // namespace verto::data
