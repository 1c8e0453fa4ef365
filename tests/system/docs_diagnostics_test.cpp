#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/files.h"
#include "common/findings.h"
#include "support/locations.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

// Each code with its severities, as "error" or "error, warning".
std::map<std::string, std::string> codes_in_sources() {
  std::map<std::string, std::set<std::string>> found;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_root() / "src")) {
    if (!entry.is_regular_file() || entry.path().filename() == "diagnostic.cpp") continue;
    const std::string text = read_file(entry.path(), 1 << 20);
    for (const std::string severity : {"error", "warning", "note"}) {
      const std::string call = "Diagnostic::" + severity + "(";
      for (std::size_t at = text.find(call); at != std::string::npos; at = text.find(call, at + 1)) {
        const std::size_t quote = text.find_first_not_of(" \n", at + call.size());
        EXPECT_EQ(text[quote], '"') << entry.path() << " has a code that is not a literal";
        found[text.substr(quote + 1, text.find('"', quote + 1) - quote - 1)].insert(severity);
      }
    }
  }
  std::map<std::string, std::string> codes;
  for (const auto& [code, severities] : found) {
    for (const std::string& severity : severities)
      codes[code] += (codes[code].empty() ? "" : ", ") + severity;
  }
  return codes;
}

TEST(DiagnosticsPage, ListsExactlyTheCodesInTheSources) {
  std::vector<std::string> expected;
  const auto codes = codes_in_sources();
  for (const auto& [code, severities] : codes) {
    const bool guesses = std::ranges::count(guessing_codes(), code) > 0;
    expected.push_back(fmt::format("| `{}` | {}{} |", code, severities, guesses ? " (guess)" : ""));
  }
  std::vector<std::string> listed;
  for (const std::string& line : split_lines(read_file(source_root() / "docs/diagnostics.md", 1 << 20))) {
    if (!line.starts_with("| `")) continue;
    EXPECT_EQ(std::ranges::count(line, '|'), 5) << "needs a meaning and a remedy: " << line;
    listed.push_back(line.substr(0, line.find('|', line.find('|', 1) + 1) + 1));
  }
  for (const std::string& row : expected) EXPECT_EQ(std::ranges::count(listed, row), 1) << "add " << row;
  for (const std::string& row : listed) EXPECT_EQ(std::ranges::count(expected, row), 1) << "remove " << row;
  for (const std::string_view code : guessing_codes()) EXPECT_TRUE(codes.contains(std::string(code))) << code;
}

}  // namespace
}  // namespace verto::testing
