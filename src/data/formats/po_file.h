#pragma once

#include <string>
#include <string_view>
#include <vector>
#include "common/io/whole_text.h"

namespace verto::data {

// A msgstr, with the bytes from its first quotation mark to its last.
struct PoString {
  std::string text;
  std::size_t begin = 0;
  std::size_t end = 0;
};

// An entry of a gettext catalogue that is not obsolete.
struct PoEntry {
  std::string id;
  std::string plural_id;
  bool has_plural = false;
  bool has_context = false;
  std::vector<PoString> translations;  // never none
  std::vector<std::string> flags;
  std::size_t begin = 0;        // of its first line after the comments and flags
  std::size_t flags_begin = 0;  // just after the "#,", or 0
  std::size_t id_begin = 0;

  [[nodiscard]] bool is_header() const { return id.empty() && !has_context; }
  [[nodiscard]] bool has_flag(std::string_view flag) const;
};

// Throws Error with the line.
std::vector<PoEntry> parse_po(const WholeText& file);

// The value of a field of the header, such as "Language". Empty if there is none.
std::string_view po_header_field(const std::vector<PoEntry>& entries, std::string_view name);

}  // namespace verto::data
