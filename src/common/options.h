#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace verto {

// An option is declared once: as a field with its default in a typed struct, and in that struct's
// `declare(OptionSet&)` with its key, range and help. YAML, `--set`, flags, the saved config and the
// reference page all work from the OptionSet.

template <typename Number>
struct Range {
  Number least = std::numeric_limits<Number>::lowest();
  Number most = std::numeric_limits<Number>::max();
};

// One field, seen as text. It refers to the struct that declared it, and must not outlive that.
struct Option {
  enum class Kind { boolean, number, text, list };

  std::string key;
  std::string help;
  Kind kind = Kind::text;
  std::string expects;  // "a whole number from 1 to 64", "pre or post"
  std::vector<std::string> choices;
  // Returns false, and changes nothing, if the text is not what the option expects. A list grows by one item.
  std::function<bool(std::string_view)> set;
  // The value, or each item of a list. Empty when unset.
  std::function<std::vector<std::string>()> get;
  // Empties a list or an optional field. Null for a field that always has a value.
  std::function<void()> clear;

  // For commands only.
  char short_flag = 0;
  bool is_required = false;
  bool is_positional = false;
  bool takes_several_words = false;  // even where one of them could be a positional argument

  Option& also(char letter);
  Option& required();
  Option& positional();
};

template <typename Enum>
using Choices = std::vector<std::pair<std::string, Enum>>;

template <typename Enum>
std::string name_of(Enum value, const Choices<Enum>& choices) {
  for (const auto& [name, choice] : choices) {
    if (choice == value) return name;
  }
  return {};
}

template <typename Enum>
std::vector<std::string> names_of(const Choices<Enum>& choices) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.push_back(choice.first);
  return names;
}

class OptionSet {
 public:
  Option& add(std::string key, bool& field, std::string help);
  Option& add(std::string key, std::int64_t& field, Range<std::int64_t> range, std::string help);
  Option& add(std::string key, double& field, Range<double> range, std::string help);
  Option& add(std::string key, std::string& field, std::string help);  // empty means unset
  Option& add(std::string key, std::vector<std::string>& field, std::string help);

  template <typename Enum>
    requires std::is_enum_v<Enum>
  Option& add(std::string key, Enum& field, const Choices<Enum>& choices, std::string help) {
    return add_choice(
        std::move(key), names_of(choices),
        [&field, choices](std::size_t index) { field = choices[index].second; },
        [&field, choices] { return name_of(field, choices); }, std::move(help));
  }

  // Optional fields are unset until given, and also take the word "auto" for unset.
  Option& add(std::string key, std::optional<bool>& field, std::string help);
  Option& add(std::string key, std::optional<std::int64_t>& field, Range<std::int64_t> range,
              std::string help);
  Option& add(std::string key, std::optional<double>& field, Range<double> range, std::string help);

  template <typename Enum>
  Option& add(std::string key, std::optional<Enum>& field, const Choices<Enum>& choices, std::string help) {
    Option& option = add_choice(
        std::move(key), names_of(choices),
        [&field, choices](std::size_t index) { field = choices[index].second; },
        [&field, choices] { return field ? name_of(*field, choices) : ""; }, std::move(help));
    return accept_auto(option, [&field] { field.reset(); });
  }

  [[nodiscard]] const std::deque<Option>& all() const { return options_; }
  [[nodiscard]] Option* find(std::string_view key);

 private:
  template <typename Field, typename Parse>
  Option& add_parsed(std::string key, Field& field, Parse parse, Option::Kind kind, std::string expects,
                     std::string help);
  Option& add_choice(std::string key, std::vector<std::string> names, std::function<void(std::size_t)> choose,
                     std::function<std::string()> chosen, std::string help);
  static Option& accept_auto(Option& option, std::function<void()> clear);

  std::deque<Option> options_;  // a deque keeps returned references valid
};

// Where each setting came from, by its full key, such as "model.width" or "data.train[0].source".
class Origins {
 public:
  // `place` is such as "en-de.yaml:9", "--set" or "preset small".
  void record(const std::string& key, std::string place) { places_[key] = std::move(place); }

  [[nodiscard]] bool has(const std::string& key) const { return places_.contains(key); }

  // For Evidence::origin: "en-de.yaml:9 model.width", or "default model.width".
  [[nodiscard]] std::string of(const std::string& key) const;

 private:
  std::map<std::string, std::string> places_;
};

}  // namespace verto
