#include "common/options.h"

#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/text.h"

namespace verto {
namespace {

bool is_word(std::string_view text, std::string_view word) {
  return text.size() == word.size() && ::strncasecmp(text.data(), word.data(), word.size()) == 0;
}

std::optional<bool> parse_boolean(std::string_view text) {
  if (is_word(text, "true") || is_word(text, "yes") || is_word(text, "on")) return true;
  if (is_word(text, "false") || is_word(text, "no") || is_word(text, "off")) return false;
  return std::nullopt;
}

template <typename Number>
std::optional<Number> parse_exactly(std::string_view text) {
  std::string digits(text.starts_with('+') ? text.substr(1) : text);
  std::erase(digits, '_');  // 100_000, as YAML 1.1 allows
  Number number{};
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (failure != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return number;
}

std::optional<std::int64_t> parse_whole(std::string_view text) {
  if (const auto whole = parse_exactly<std::int64_t>(text)) return whole;
  // 1e5 and 10.0 are whole numbers too. But 8.000 may mean 8 or 8000, so it is neither.
  const std::size_t point = text.find('.');
  if (point != std::string_view::npos && text.substr(point) == ".000") return std::nullopt;
  const auto real = parse_exactly<double>(text);
  if (!real || std::floor(*real) != *real || std::abs(*real) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

auto parser_within(Range<std::int64_t> range) {
  return [range](std::string_view text) {
    const auto number = parse_whole(text);
    return number && *number >= range.least && *number <= range.most ? number : std::nullopt;
  };
}

auto parser_within(Range<double> range) {
  return [range](std::string_view text) {
    const auto number = parse_exactly<double>(text);  // NaN and infinities fail the comparisons
    return number && *number >= range.least && *number <= range.most ? number : std::nullopt;
  };
}

template <typename Number>
std::string describe(Range<Number> range) {
  const std::string_view noun = std::is_integral_v<Number> ? "a whole number" : "a number";
  if (range.most != Range<Number>().most)
    return fmt::format("{} from {} to {}", noun, range.least, range.most);
  if (range.least != Range<Number>().least) return fmt::format("{}, {} or more", noun, range.least);
  return std::string(noun);
}

template <typename Value>
std::vector<std::string> as_texts(const Value& value) {
  return {fmt::to_string(value)};
}

template <typename Value>
std::vector<std::string> as_texts(const std::optional<Value>& value) {
  return value ? as_texts(*value) : std::vector<std::string>();
}

std::vector<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::vector<std::string>() : std::vector{text};
}

}  // namespace

Option& Option::also(char letter) {
  short_flag = letter;
  return *this;
}

Option& Option::required() {
  is_required = true;
  return *this;
}

Option& Option::positional() {
  is_positional = true;
  return *this;
}

template <typename Field, typename Parse>
Option& OptionSet::add_parsed(std::string key, Field& field, Parse parse, Option::Kind kind,
                              std::string expects, std::string help) {
  const auto set = [&field, parse](std::string_view text) {
    const auto value = parse(text);
    if (!value) return false;
    const auto parsed = *value;
    field = parsed;
    return true;
  };
  Option& option = options_.emplace_back();
  option.key = std::move(key);
  option.help = std::move(help);
  option.kind = kind;
  option.expects = std::move(expects);
  option.set = set;
  option.get = [&field] { return as_texts(field); };
  return option;
}

Option& OptionSet::add(std::string key, bool& field, std::string help) {
  return add_parsed(std::move(key), field, parse_boolean, Option::Kind::boolean, "true or false",
                    std::move(help));
}

Option& OptionSet::add(std::string key, std::int64_t& field, Range<std::int64_t> range, std::string help) {
  return add_parsed(std::move(key), field, parser_within(range), Option::Kind::number, describe(range),
                    std::move(help));
}

Option& OptionSet::add(std::string key, double& field, Range<double> range, std::string help) {
  return add_parsed(std::move(key), field, parser_within(range), Option::Kind::number, describe(range),
                    std::move(help));
}

Option& OptionSet::add(std::string key, std::optional<bool>& field, std::string help) {
  return accept_auto(add_parsed(std::move(key), field, parse_boolean, Option::Kind::boolean, "true or false",
                                std::move(help)),
                     [&field] { field.reset(); });
}

Option& OptionSet::add(std::string key, std::optional<std::int64_t>& field, Range<std::int64_t> range,
                       std::string help) {
  return accept_auto(add_parsed(std::move(key), field, parser_within(range), Option::Kind::number,
                                describe(range), std::move(help)),
                     [&field] { field.reset(); });
}

Option& OptionSet::add(std::string key, std::optional<double>& field, Range<double> range, std::string help) {
  return accept_auto(add_parsed(std::move(key), field, parser_within(range), Option::Kind::number,
                                describe(range), std::move(help)),
                     [&field] { field.reset(); });
}

Option& OptionSet::add(std::string key, std::string& field, std::string help) {
  const auto set = [&field](std::string_view text) {
    field = text;
    return true;
  };
  return options_.emplace_back(Option{.key = std::move(key),
                                      .help = std::move(help),
                                      .expects = "text",
                                      .set = set,
                                      .get = [&field] { return unless_empty(field); },
                                      .clear = [&field] { field.clear(); }});
}

Option& OptionSet::add(std::string key, std::vector<std::string>& field, std::string help) {
  const auto append = [&field](std::string_view text) {
    field.emplace_back(text);
    return true;
  };
  return options_.emplace_back(Option{.key = std::move(key),
                                      .help = std::move(help),
                                      .kind = Option::Kind::list,
                                      .expects = "a list",
                                      .set = append,
                                      .get = [&field] { return field; },
                                      .clear = [&field] { field.clear(); }});
}

Option& OptionSet::add_choice(std::string key, std::vector<std::string> names,
                              std::function<void(std::size_t)> choose, std::function<std::string()> chosen,
                              std::string help) {
  const auto set = [names, choose = std::move(choose)](std::string_view text) {
    const auto found =
        std::ranges::find_if(names, [&](const std::string& name) { return is_word(text, name); });
    if (found != names.end()) choose(static_cast<std::size_t>(found - names.begin()));
    return found != names.end();
  };
  std::string expects = names.back();
  if (names.size() > 1)
    expects = fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), expects);
  return options_.emplace_back(
      Option{.key = std::move(key),
             .help = std::move(help),
             .expects = std::move(expects),
             .choices = std::move(names),
             .set = set,
             .get = [chosen = std::move(chosen)] { return unless_empty(chosen()); }});
}

Option& OptionSet::accept_auto(Option& option, std::function<void()> clear) {
  option.clear = std::move(clear);
  option.expects += ", or auto";
  option.set = [set = option.set, clear = option.clear](std::string_view text) {
    if (!is_word(text, "auto")) return set(text);
    clear();
    return true;
  };
  return option;
}

Option* OptionSet::find(std::string_view key) {
  const auto found = std::ranges::find(options_, key, &Option::key);
  return found == options_.end() ? nullptr : &*found;
}

std::string Origins::of(const std::string& key) const {
  const auto found = places_.find(key);
  return fmt::format("{} {}", found == places_.end() ? "default" : found->second, key);
}

}  // namespace verto
