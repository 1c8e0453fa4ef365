#include "common/text.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <numeric>

namespace verto {
namespace {

// Insertions, deletions, substitutions and swaps of neighbours, ignoring ASCII case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
  std::vector<std::size_t> before_last(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
  }
  return row[b.size()];
}

// The first byte from `position` on that is not ASCII. Every line of a corpus passes through here.
std::size_t skip_ascii(std::string_view text, std::size_t position) {
  for (std::uint64_t word = 0; position + sizeof word <= text.size(); position += sizeof word) {
    std::memcpy(&word, text.data() + position, sizeof word);
    if ((word & 0x8080808080808080U) != 0) break;
  }
  while (position < text.size() && static_cast<unsigned char>(text[position]) < 0x80) ++position;
  return position;
}

}  // namespace

std::int32_t next_code_point(std::string_view text, std::size_t& position) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  UChar32 code_point = 0;
  U8_NEXT(bytes, position, text.size(), code_point);
  return code_point;
}

std::vector<std::string_view> characters_of(std::string_view text) {
  std::vector<std::string_view> characters;
  for (std::size_t end = 0; end < text.size();) {
    const std::size_t start = end;
    next_code_point(text, end);
    characters.push_back(text.substr(start, end - start));
  }
  return characters;
}

bool is_ascii(std::string_view text) {
  return skip_ascii(text, 0) == text.size();
}

bool is_valid_utf8(std::string_view text) {
  for (std::size_t position = 0; (position = skip_ascii(text, position)) < text.size();) {
    if (next_code_point(text, position) < 0) return false;
  }
  return true;
}

bool is_text(std::string_view bytes) {
  return bytes.find('\0') == std::string_view::npos && is_valid_utf8(bytes);
}

std::string as_text(std::string_view bytes) {
  std::string text;
  for (std::size_t position = 0; position < bytes.size();) {
    const std::size_t start = position;
    text += next_code_point(bytes, position) <= 0 ? "\ufffd" : bytes.substr(start, position - start);
  }
  return text;
}

bool is_blank(std::string_view text) {
  for (std::size_t position = 0; position < text.size();) {
    const std::int32_t code_point = next_code_point(text, position);
    if (code_point < 0 || !u_isUWhiteSpace(code_point)) return false;
  }
  return true;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t position = 0; position < text.size();) {
    const std::size_t start = position;
    const std::int32_t code_point = next_code_point(text, position);
    const std::string_view bytes = text.substr(start, position - start);
    if (code_point >= 0 && u_charType(code_point) != U_CONTROL_CHAR) {
      shown += bytes;
    } else {
      for (const unsigned char byte : bytes) shown += fmt::format("\\x{:02x}", byte);
    }
  }
  return shown;
}

std::string printable_lines(std::string_view lines) {
  std::string shown;
  for (std::size_t end = 0; (end = lines.find('\n')) != std::string_view::npos; lines.remove_prefix(end + 1))
    shown += printable(lines.substr(0, end)) + '\n';
  return shown + printable(lines);
}

std::string quote(std::string_view text) {
  constexpr int longest = 60;
  std::size_t end = 0;
  for (int shown = 0; shown < longest && end < text.size(); ++shown) next_code_point(text, end);
  return fmt::format("\"{}{}\"", printable(text.substr(0, end)), end < text.size() ? "..." : "");
}

std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_word = 200;
  if (word.size() > longest_word) return std::nullopt;
  std::optional<std::string> best;
  std::size_t best_distance = std::max<std::size_t>(2, word.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string format_count(std::int64_t count) {
  return fmt::format("{}", fmt::group_digits(count));
}

std::string format_count(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.{}f} {}", bytes, unit > 0 && bytes < 100 ? 1 : 0, units[unit]);
}

std::string format_duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 100 * 60) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 48 * 3600) return fmt::format("{:.1f} h", seconds / 3600);
  return fmt::format("{:.1f} days", seconds / (24 * 3600));
}

std::string format_share(double share) {
  const double percent = share * 100;
  // A part is never rounded to nothing or to the whole.
  if (percent > 0 && percent < 0.1) return "under 0.1%";
  if (percent > 99.9 && percent < 100) return "over 99.9%";
  const bool near_an_end = (percent > 0 && percent < 10) || (percent > 99 && percent < 100);
  return fmt::format("{:.{}f}%", percent, near_an_end ? 1 : 0);
}

}  // namespace verto
