#include "common/shell_word.h"

#include <algorithm>
#include <cctype>

#include "common/text.h"

namespace verto {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 ||
           std::string_view("_-+./").find(static_cast<char>(byte)) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  // Within $'...', a shell reads back the escapes that printable() writes.
  const bool has_escapes = printable(text) != text;
  std::string inside;
  for (const char letter : text) {
    inside += letter == '\''                  ? (has_escapes ? "\\'" : "'\\''")
              : letter == '\\' && has_escapes ? "\\\\"
                                              : std::string{letter};
  }
  return (has_escapes ? "$'" : "'") + printable(inside) + '\'';
}

}  // namespace verto
