#include "config/yaml_text.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "config/keys.h"

namespace verto {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr int most_lines_reported = 10;

// Only a byte-order mark selects another encoding than UTF-8.
std::string decode_config(std::string bytes) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_size = 0;
  const auto size = static_cast<std::int32_t>(bytes.size());
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &mark_size, &status);
  if (encoding == nullptr) return bytes;
  std::string text;
  return icu::UnicodeString(bytes.data() + mark_size, size - mark_size, encoding).toUTF8String(text);
}

// YAML ends a line at LF, CRLF or CR.
std::vector<std::string> config_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return lines;
}

// Text pasted from a page has no-break spaces for spaces. One between two words may be in a file's name.
std::string with_plain_spaces(std::string_view line) {
  const auto is_separator = [](char byte) { return std::string_view(" \t:,-#[]{}").find(byte) != nowhere; };
  std::string plain;
  for (std::size_t position = 0; position < line.size();) {
    const std::size_t start = position;
    const bool is_ascii = next_code_point(line, position) < 0x80;
    const std::string_view bytes = line.substr(start, position - start);
    const bool separates = plain.empty() || is_separator(plain.back()) || position == line.size() ||
                           is_separator(line[position]);
    plain += !is_ascii && separates && is_blank(bytes) ? " " : bytes;
  }
  return plain;
}

Diagnostic syntax_error(std::string message, const Place& place, std::string_view line, std::string advice) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return Diagnostic::error("config-syntax", std::move(message))
      .at(place.to_column(), line.empty() ? "the text ends here" : quote(line))
      .fixed_by(std::move(advice));
}

// Returns the faults of one line, and mends it apart from its tabs.
std::vector<Diagnostic> mend_line(std::string& line, int number, const YamlSource& source) {
  line = with_plain_spaces(line);
  const std::size_t start = line.find_first_not_of(" \t");
  if (start == nowhere || line[start] == '#') {
    line.clear();
    return {};
  }
  std::vector<Diagnostic> faults;
  const auto fault = [&](std::size_t index, std::string message, std::string advice) {
    const Place place = source.place(number, static_cast<int>(index) + 1);
    faults.push_back(syntax_error(std::move(message), place, line, std::move(advice)));
  };
  if (line.substr(start).starts_with("```")) {
    fault(start, "a Markdown fence was pasted with the config", "remove this line");
    line.clear();
    return faults;
  }
  if (const std::size_t tab = line.find('\t'); tab < start) {
    fault(tab, "a tab is used as indentation", "indent with spaces: YAML allows no tabs there");
  }
  const std::size_t name = std::min(line.find_first_not_of(" \t-"), line.size());
  const std::size_t end = line.find_first_not_of("abcdefghijklmnopqrstuvwxyz_12", name);
  const std::size_t mark = line.find_first_not_of(' ', end);
  if (mark == nowhere || !is_key_name(line.substr(name, end - name))) return faults;
  if (line[mark] == '=') {
    fault(mark, "a key is followed by = instead of a colon", "write key: value");
    line.replace(mark, 1, ": ");
  } else if (line[mark] == ':' && mark + 1 < line.size() && !is_blank(line.substr(mark + 1, 1))) {
    fault(mark, "a key's colon has no space after it", "put a space after the colon");
    line.insert(mark + 1, " ");
  }
  return faults;
}

std::string join_with_tab_width(const std::vector<std::string>& lines, std::size_t width) {
  std::string text;
  for (const std::string& line : lines) {
    const std::size_t start = std::min(line.find_first_not_of(" \t"), line.size());
    const auto tabs = static_cast<std::size_t>(std::ranges::count(line.substr(0, start), '\t'));
    text += std::string(start + tabs * (width - 1), ' ') + line.substr(start) + '\n';
  }
  return text;
}

// The parser notices an open quote or bracket late. This finds the last line up to there that leaves one
// open.
int line_left_open(const std::vector<std::string>& lines, int last, SyntaxFault fault) {
  for (int number = last; number >= 1; --number) {
    const auto count = [&](char mark) { return std::ranges::count(lines[number - 1], mark); };
    const bool is_open = fault == SyntaxFault::open_quote
                             ? count('"') % 2 == 1 || count('\'') % 2 == 1
                             : count('[') != count(']') || count('{') != count('}');
    if (is_open) return number;
  }
  return last;
}

std::pair<std::string, std::string> words_for(SyntaxFault fault) {
  switch (fault) {
    case SyntaxFault::escape:
      return {"a backslash within double quotes starts an escape", "write the path with forward slashes"};
    case SyntaxFault::open_quote:
      return {"a quotation mark is never closed", "close it, with a straight quote of the same kind"};
    case SyntaxFault::bracket:
      return {"brackets or braces do not match",
              "close each [ and {, put commas between their items, and quote a value that holds one"};
    case SyntaxFault::alias:
      return {"a value that starts with * names an anchor, and there is none of this name",
              "define the anchor with & further up; Verto expands no wildcards, so list each file"};
    case SyntaxFault::colon:
      return {"a key cannot start here",
              "line it up with the other keys of its section, check that the line above has its colon, and "
              "quote a value that holds a colon and a space"};
    case SyntaxFault::indentation:
      return {"this does not line up with what is above it",
              "indent the keys of a section alike, and the dashes of a list alike, one to a line"};
    case SyntaxFault::second_document:
      return {"a second YAML document starts here",
              "remove the --- above it, or indent the lines before it as this one is"};
    case SyntaxFault::other:
      break;
  }
  return {"this is not YAML",
          "write each line as key: value, and quote a value that starts with punctuation"};
}

}  // namespace

Diagnostic explain_syntax(SyntaxFault fault, std::string_view text, const YamlSource& source, int line,
                          int column) {
  std::vector<std::string> lines = config_lines(text);
  if (lines.empty()) lines.emplace_back();
  int shown = std::clamp(line, 1, static_cast<int>(lines.size()));
  if (fault == SyntaxFault::open_quote || fault == SyntaxFault::bracket) {
    shown = line_left_open(lines, shown, fault);
  }
  const std::string& words = lines[shown - 1];
  if (shown != line || fault == SyntaxFault::open_quote) {
    const std::size_t opening = words.find_first_of(fault == SyntaxFault::bracket ? "[{" : "\"'");
    column = opening == nowhere ? 1 : static_cast<int>(opening) + 1;
  }
  auto [message, advice] = words_for(fault);
  return syntax_error(std::move(message), source.place(shown, column), words, std::move(advice));
}

std::shared_ptr<const YamlNode> read_yaml_file(const std::filesystem::path& path, Findings& findings) {
  const YamlSource source{path.string()};
  const std::string text = decode_config(read_file(path, max_config_bytes));
  if (text.find('\0') != nowhere) {
    throw Error(
        Diagnostic::error("config-syntax", fmt::format("{} is not text", source.name))
            .at(source.name, "holds NUL bytes, as a binary file or UTF-16 without a byte-order mark does")
            .fixed_by("give the path of a YAML file, saved as UTF-8"));
  }
  std::vector<std::string> lines = config_lines(text);
  int faulty_lines = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const auto faults = mend_line(lines[index], static_cast<int>(index) + 1, source);
    if (!faults.empty() && ++faulty_lines <= most_lines_reported) findings.add(faults);
  }
  // An editor shows a tab as wide as the spaces around it, so one of these widths is what was meant.
  for (const std::size_t tab_width : {2, 4}) {
    try {
      return parse_yaml(join_with_tab_width(lines, tab_width), source);
    } catch (const Error&) {
      if (faulty_lines == 0) throw;
    }
  }
  return parse_yaml(join_with_tab_width(lines, 8), source);
}

}  // namespace verto
