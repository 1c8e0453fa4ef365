#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "verto/diagnostic.h"

namespace verto {

// Counts the lines of one file that are not text in the encoding that it is read in.
class EncodingCheck {
 public:
  void add(std::string_view line, bool is_valid, std::int64_t number);

  // Over 1% of the lines, and more than three, are more than stray damage.
  [[nodiscard]] bool is_misread() const { return invalid_ > 3 && invalid_ * 100 > lines_; }
  [[nodiscard]] std::int64_t invalid_lines() const { return invalid_; }
  // Whether another encoding would spoil lines that read well now.
  [[nodiscard]] bool reads_more_than_ascii() const { return reads_more_than_ascii_; }

  // The first bad line of `file`.
  [[nodiscard]] Evidence first_invalid(const std::string& file) const;
  // For a file that is misread. `key` is the key or flag that names the encoding. With `only_converting`,
  // some of the text that this key serves is right as it is.
  [[nodiscard]] Diagnostic refusal(const std::string& file, const std::string& encoding,
                                   const std::string& key, bool only_converting) const;

 private:
  std::int64_t lines_ = 0;
  std::int64_t invalid_ = 0;
  bool reads_more_than_ascii_ = false;
  std::int64_t first_number_ = 0;
  std::string first_quoted_;
  bool first_has_nul_ = false;
};

}  // namespace verto
