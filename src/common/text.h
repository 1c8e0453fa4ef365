#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace verto {

// The code point at `position`, which moves past it. Negative for bytes that are not UTF-8.
std::int32_t next_code_point(std::string_view text, std::size_t& position);

// Views of each character.
std::vector<std::string_view> characters_of(std::string_view text);

bool is_ascii(std::string_view text);
bool is_valid_utf8(std::string_view text);

// Valid UTF-8 without NUL, which no text file holds.
bool is_text(std::string_view bytes);

// The same bytes, with U+FFFD for those that are not text.
std::string as_text(std::string_view bytes);

// True when the text holds nothing but Unicode white space.
bool is_blank(std::string_view text);

// Safe to show on a terminal: control characters and invalid bytes become escapes such as \x1b.
std::string printable(std::string_view text);
std::string printable_lines(std::string_view lines);  // keeps the line feeds

// The user's text in quotation marks for a message, shortened if long.
std::string quote(std::string_view text);

// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates);

std::string format_count(std::int64_t count);                         // 1,234,567
std::string format_count(std::int64_t count, std::string_view noun);  // 1 pair; 2,000 pairs
std::string format_bytes(double bytes);                               // 1.2 GB
std::string format_duration(double seconds);                          // 45 s; 12 min; 3.5 h
std::string format_share(double share);                               // 16%; 0.3%

}  // namespace verto
