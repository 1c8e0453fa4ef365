#include "translate/line_windows.h"

#include <algorithm>
#include <utility>

#include "common/findings.h"
#include "common/io/line_counts.h"
#include "common/text.h"

namespace verto::translate {
namespace {

// A line past max_line_bytes is still read, to be copied. One past this is no text at all.
constexpr std::size_t longest_line_held = 256 << 20;

}  // namespace

LineWindows::LineWindows(const std::vector<std::string>& paths, const std::string& encoding) {
  require_known_encoding(encoding, "--encoding");
  if (std::ranges::count(paths, "-") > 1) {
    throw Error(Diagnostic::error("bad-argument", "standard input can stand for only one of the files")
                    .fixed_by("give paths for the others"));
  }
  Findings findings;
  for (const std::string& path : paths) {
    findings.attempt([&] {
      inputs_.push_back({path == "-" ? LineReader::standard_input(encoding) : LineReader(path, encoding)});
      inputs_.back().reader.allow_lines_of(longest_line_held);
    });
  }
  findings.throw_if_errors();
}

bool LineWindows::advance(std::int64_t window_bytes) {
  for (Input& input : inputs_) input.window.clear();
  const auto is_ready = [](Input& input) { return input.reader.is_ready(); };
  for (std::int64_t bytes = 0; !has_ended_ && bytes < window_bytes;) {
    if (bytes > 0 && !std::ranges::all_of(inputs_, is_ready)) break;
    for (Input& input : inputs_) {
      const std::optional<Line> line = input.reader.next();
      if (!line) {
        has_ended_ = true;
        continue;
      }
      bytes += std::ssize(input.window.emplace_back(line->text)) + 1;
      ++input.lines;
    }
  }
  if (std::ranges::any_of(inputs_, [&](const Input& input) { return input.lines != lines(); }))
    require_even_end();
  return !inputs_.front().window.empty();
}

void LineWindows::require_even_end() {
  const std::int64_t fewest = std::ranges::min_element(inputs_, {}, &Input::lines)->lines;
  bool has_surplus_text = false;
  std::vector<std::pair<std::string, std::int64_t>> counts;
  for (Input& input : inputs_) {
    if (input.lines > fewest) {
      has_surplus_text = has_surplus_text || !is_blank(input.window.back());
      input.window.pop_back();
      for (; const std::optional<Line> line = input.reader.next(); ++input.lines)
        has_surplus_text = has_surplus_text || !is_blank(line->text);
    }
    counts.emplace_back(input.reader.name(), std::exchange(input.lines, fewest));
  }
  if (!has_surplus_text) return;
  for (const Input& input : inputs_) input.reader.require_countable();
  throw Error(different_line_counts(counts));
}

}  // namespace verto::translate
