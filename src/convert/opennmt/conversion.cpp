#include "convert/opennmt/conversion.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "common/letter_case.h"
#include "common/text.h"
#include "pipeline/config/keys.h"

namespace verto::convert {
namespace {

constexpr double largest_exact_whole = 1e15;

// PyYAML reads YAML 1.1, where a bare 010 is octal. It leaves 1e-3 as text, which OpenNMT-py then converts.
std::optional<double> peer_number(std::string text, bool is_quoted) {
  std::erase(text, '_');
  const bool is_octal =
      !is_quoted && text.starts_with('0') && text.find_first_not_of("01234567") == std::string::npos;
  char* end = nullptr;
  const double value =
      is_octal ? static_cast<double>(std::strtoll(text.c_str(), &end, 8)) : std::strtod(text.c_str(), &end);
  if (text.empty() || end != text.c_str() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

// What Verto's key expects, if it does not take the value.
std::optional<std::string> unmet_expectation(const std::string& key, const std::string& value) {
  const std::size_t dot = key.rfind('.');
  const std::string section = dot == std::string::npos ? "" : key.substr(0, dot);
  pipeline::Config config{.data = {.valid = {data::CorpusOptions()}}};
  std::deque<pipeline::Section> sections = pipeline::sections_of(config);
  const std::string wanted = section.starts_with("data.") ? "data.valid" : section;
  const Option& option =
      *std::ranges::find(sections, wanted, &pipeline::Section::name)->options.find(key.substr(dot + 1));
  return option.set(value) ? std::nullopt : std::optional(option.expects);
}

void add_reason(PeerEntry& entry, const std::string& reason) {
  if (entry.reason.find(reason) == std::string::npos)
    entry.reason += (entry.reason.empty() ? "" : "; ") + reason;
}

}  // namespace

std::optional<bool> peer_truth(const std::string& word) {
  const std::string lower = lower_case(word);
  if (lower == "true" || lower == "yes" || lower == "on" || lower == "1") return true;
  if (lower == "false" || lower == "no" || lower == "off" || lower == "0") return false;
  return std::nullopt;
}

void Conversion::refuse(const std::string& key, const std::string& expected) {
  const PeerEntry& entry = *peer_.find(key);
  findings_.add(Diagnostic::error("bad-value", fmt::format("{} must be {}", key, expected))
                    .at(entry.place.to_line() + ' ' + key, "is " + entry.shown_value())
                    .fixed_by("give such a value, or leave the key out"));
}

std::string Conversion::text(const std::string& key) {
  const PeerEntry* entry = peer_.find(key);
  if (entry != nullptr && entry->values.size() > 1) refuse(key, "a single value");
  return entry != nullptr && entry->values.size() == 1 ? entry->values.front() : "";
}

std::vector<std::string> Conversion::list(const std::string& key) {
  const PeerEntry* entry = peer_.find(key);
  return entry == nullptr ? std::vector<std::string>() : entry->values;
}

std::vector<double> Conversion::numbers(const std::string& key) {
  std::vector<double> values;
  for (const std::string& item : list(key)) {
    const std::optional<double> value = peer_number(item, peer_.find(key)->is_quoted);
    if (!value) {
      refuse(key, "a number");
      return {};
    }
    values.push_back(*value);
  }
  return values;
}

std::optional<double> Conversion::number(const std::string& key) {
  const std::vector<double> values = numbers(key);
  if (values.size() > 1) refuse(key, "a single number");
  return values.size() == 1 ? std::optional(values.front()) : std::nullopt;
}

std::optional<std::int64_t> Conversion::whole(const std::string& key) {
  const std::optional<double> value = number(key);
  if (!value) return std::nullopt;
  if (*value == std::floor(*value) && std::abs(*value) < largest_exact_whole) {
    return static_cast<std::int64_t>(*value);
  }
  refuse(key, "a whole number of at most 15 digits");
  return std::nullopt;
}

bool Conversion::flag(const std::string& key) {
  const std::string word = text(key);
  if (word.empty()) return false;
  const std::optional<bool> truth = peer_truth(word);
  if (peer_.toolkit() == pipeline::Toolkit::opennmt_tf && peer_.find(key)->is_quoted) {
    if (truth != true) differ(key, "taken as true, as OpenNMT-tf takes any quoted text");
    return true;
  }
  if (!truth) refuse(key, "true or false");
  return truth == true;
}

std::string Conversion::choice(const std::string& key, const std::vector<std::string>& choices) {
  std::string word = text(key);
  if (peer_.find(key) == nullptr || std::ranges::count(choices, word) > 0) return word;
  refuse(key, fmt::format("one of {}", fmt::join(choices, ", ")));
  return "";
}

bool Conversion::is_stated(const std::string& key) {
  const PeerEntry* entry = peer_.find(key);
  return entry != nullptr && entry->is_stated;
}

void Conversion::set(const std::string& key, const std::string& value, const PeerKeys& from,
                     std::string remark) {
  if (const auto expected = unmet_expectation(key, value)) {
    for (const std::string& source : from) {
      differ(source,
             fmt::format("{} would be {}, but must be {}; it keeps its default", key, value, *expected));
    }
    return;
  }
  append(key, value, from);
  settings_[key].remark = std::move(remark);
}

void Conversion::set(const std::string& key, double value, const PeerKeys& from, std::string remark) {
  const bool is_whole = value == std::floor(value) && std::abs(value) < largest_exact_whole;
  set(key, is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.6g}", value), from, std::move(remark));
}

void Conversion::append(const std::string& key, const std::string& item, const PeerKeys& from) {
  ConvertedSetting& setting = settings_[key];
  if (std::ranges::count(setting.values, item) == 0) setting.values.push_back(item);
  for (const std::string& source : from) {
    PeerEntry* entry = peer_.find(source);
    if (entry == nullptr || std::ranges::count(setting.sources, entry) > 0) continue;
    entry->is_carried = true;
    setting.sources.push_back(entry);
  }
}

void Conversion::copy(const std::string& key, const std::string& from, std::string remark) {
  if (const std::optional<double> value = number(from)) set(key, *value, {from}, std::move(remark));
}

void Conversion::leave(const std::string& key, const std::string& reason) {
  for (PeerEntry* entry : peer_.entries_under(key)) {
    if (!entry->is_carried && entry->reason.empty()) entry->reason = reason;
  }
}

void Conversion::differ(const std::string& key, const std::string& reason) {
  for (PeerEntry* entry : peer_.entries_under(key)) {
    add_reason(*entry, reason);
    entry->matters = true;
  }
}

std::string Conversion::value_of(const std::string& key) const {
  const auto found = settings_.find(key);
  return found == settings_.end() ? "" : found->second.values.front();
}

}  // namespace verto::convert
