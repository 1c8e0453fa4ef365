#include "corpus/sentence.h"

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

}  // namespace verto
