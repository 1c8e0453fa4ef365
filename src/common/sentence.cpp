#include "common/sentence.h"

#include <algorithm>

namespace verto {

void make_one_line(std::string& text) {
  if (trim_sentence(text).size() == text.size() && text.find('\n') == std::string::npos) return;
  std::string joined;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    const std::string_view part = trim_sentence(std::string_view(text).substr(start, end - start));
    if (!part.empty() && !joined.empty()) joined += ' ';
    joined += part;
    start = end + 1;
  }
  text = std::move(joined);
}

std::string_view leading_tag(std::string_view text) {
  const bool is_marian = text.starts_with(">>");
  if (!is_marian && !text.starts_with("<2")) return {};
  const std::string_view closing = is_marian ? "<<" : ">";
  const std::size_t end = text.find_first_of("<> \t", 2);
  const bool is_closed = end != std::string_view::npos && end > 2 && text.substr(end).starts_with(closing);
  return is_closed ? text.substr(0, end + closing.size()) : std::string_view();
}

}  // namespace verto
