#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace verto::data {

enum class Role { none, source, target };

// What the name of a column says about it: "en-US", "German", "Source text (en)".
struct Label {
  std::string language;  // a code, or empty
  std::set<std::string> subtags;
  Role role = Role::none;

  [[nodiscard]] bool says_nothing() const { return language.empty() && role == Role::none; }
  bool operator==(const Label&) const = default;
};

// 2 for the same tag, 1 when one is the more general (en and en-US), and otherwise 0 (pt-BR and pt-PT).
int language_fit(const Label& a, const Label& b);

// Knows languages by their codes, and by their names in English, in themselves and in those configured.
class LabelReader {
 public:
  explicit LabelReader(const std::vector<std::string>& configured_languages);

  // Says nothing unless every word is understood, so that a sentence is not taken for a label.
  [[nodiscard]] Label read(std::string_view name) const;

  // For what is certainly meant as a language, whether or not it is a known one.
  [[nodiscard]] Label read_tag(std::string_view tag) const;

 private:
  bool add_word(const std::string& word, bool may_be_subtag, Label& label) const;

  std::map<std::string, std::string> codes_;  // by lower-case name
};

}  // namespace verto::data
