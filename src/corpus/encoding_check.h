#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/findings.h"
#include "corpus/text_pair.h"

namespace verto {

// Tells a file in another encoding from one with a few damaged lines. ASCII reads the same in most
// encodings, so bad lines are weighed against the lines that hold anything else.
class EncodingCheck {
 public:
  void add(const TextPair& pair);
  void report(const CorpusNames& names, Findings& findings) const;

 private:
  struct Tally {
    std::int64_t invalid = 0;
    std::int64_t sound_beyond_ascii = 0;
    std::int64_t first_invalid_line = 0;
    std::string first_invalid_text;
    std::vector<std::string> first_beyond_ascii;  // a few sound lines

    void add(std::string_view text, bool is_valid, std::int64_t line);
  };

  [[nodiscard]] bool is_misread(const Tally& file) const;
  void report_file(const Tally& file, const std::string& name, const Tally& other, const CorpusNames& names,
                   Findings& findings) const;

  std::int64_t pairs_ = 0;
  Tally source_;
  Tally target_;
};

}  // namespace verto
