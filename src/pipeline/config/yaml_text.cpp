#include "pipeline/config/yaml_text.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "common/files.h"
#include "common/text.h"

namespace verto::pipeline {
namespace {

std::string decode_config(std::string bytes) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_size = 0;
  const auto size = static_cast<std::int32_t>(bytes.size());
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &mark_size, &status);
  if (encoding == nullptr) return bytes;
  std::string text;
  return icu::UnicodeString(bytes.data() + mark_size, size - mark_size, encoding).toUTF8String(text);
}

std::string_view line_of(std::string_view text, int line) {
  for (int number = 1; number < line && !text.empty(); ++number)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace

Diagnostic yaml_syntax_error(const std::string& complaint, std::string_view text, const YamlSource& source,
                             int line, int column) {
  const auto problem = [](const std::string& message) { return Diagnostic::error("config-syntax", message); };
  if (text.find('\n') == std::string_view::npos && text.find('\r') != std::string_view::npos) {
    return problem("the lines end in a bare carriage return")
        .at(source.name, "has no line feed")
        .fixed_by("save it with Unix or Windows line endings");
  }
  const std::string_view here = line_of(text, line);
  const std::string_view above = line > 1 ? line_of(text, line - 1) : "";
  const std::size_t indentation = std::min(here.find_first_not_of(" \t"), here.size());
  if (const std::size_t tab = here.find('\t'); tab < indentation) {
    return problem("a tab is used as indentation")
        .at(source.place(line, static_cast<int>(tab) + 1).to_column(), quote(here.substr(indentation)))
        .fixed_by("indent with spaces: YAML allows no tabs there");
  }
  Diagnostic fault = problem("this is not YAML: " + complaint);
  if (!above.empty()) fault = fault.at(source.place(line - 1, 1).to_line(), quote(above));
  return fault.at(source.place(line, column).to_column(), quote(here))
      .fixed_by(
          text.find("\u00a0") != std::string_view::npos
              ? "the file holds no-break spaces (U+00A0), as text copied from a page may; use plain spaces"
              : "on this line and those above, check the indentation, the colon and space after each key, "
                "and that quotes and brackets are closed; write paths with forward slashes");
}

std::shared_ptr<const YamlNode> read_yaml_file(const std::filesystem::path& path) {
  const std::string text = decode_config(read_file(path, max_config_bytes));
  if (text.find('\0') == std::string::npos) return parse_yaml(text, {path.string()});
  throw Error(
      Diagnostic::error("config-syntax", fmt::format("{} is not text", path.string()))
          .at(path.string(), "holds NUL bytes, as a binary file or UTF-16 without a byte-order mark does")
          .fixed_by("give the path of a YAML file, saved as UTF-8"));
}

}  // namespace verto::pipeline
