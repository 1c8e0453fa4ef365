#include "model/json_fields.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/text.h"
#include "model/limits.h"

namespace verto::model {
namespace {

bool is_whole_in(const Json& value, Range<std::int64_t> range) {
  if (value.is_number_unsigned() && std::cmp_greater(value.get<std::uint64_t>(), range.most)) return false;
  return value.is_number_integer() && value.get<std::int64_t>() >= range.least &&
         value.get<std::int64_t>() <= range.most;
}

bool is_id(const Json& value) {
  return is_whole_in(value, {0, max_vocab - 1});
}

bool is_string(const Json& value) {
  return value.is_string();
}
bool is_object(const Json& value) {
  return value.is_object();
}

template <bool (*passes)(const Json&)>
bool is_list_of(const Json& value) {
  return value.is_array() && std::all_of(value.begin(), value.end(), passes);
}

std::string show_briefly(const Json& value) {
  if (value.is_string()) return quote(value.get_ref<const std::string&>());
  if (value.is_structured()) return value.is_array() ? "a list" : "an object";
  return dump_json(value);
}

}  // namespace

bool JsonFields::has(const std::string& key) const {
  return object_ != nullptr && object_->contains(key) && !object_->at(key).is_null();
}

std::vector<std::string> JsonFields::keys() const {
  std::vector<std::string> keys;
  if (object_ == nullptr) return keys;
  for (auto field = object_->begin(); field != object_->end(); ++field) keys.push_back(field.key());
  return keys;
}

const Json* JsonFields::find(const std::string& key, const std::string& expected,
                             const std::function<bool(const Json&)>& passes) {
  if (object_ == nullptr) return nullptr;
  const auto found = object_->find(key);
  if (found != object_->end() && passes(*found)) return &*found;
  const std::string actual = found == object_->end() ? "missing" : show_briefly(*found);
  problems_->push_back({prefix_ + key, fmt::format("is {}; expected {}", actual, expected)});
  return nullptr;
}

JsonFields JsonFields::section(const std::string& key) {
  return {find(key, "an object", is_object), prefix_ + key + '.', *problems_};
}

std::vector<JsonFields> JsonFields::sections(const std::string& key) {
  std::vector<JsonFields> items;
  const Json* found = find(key, "a list of objects", is_list_of<is_object>);
  for (std::size_t index = 0; found != nullptr && index < found->size(); ++index)
    items.emplace_back(&(*found)[index], fmt::format("{}{}[{}].", prefix_, key, index), *problems_);
  return items;
}

std::int64_t JsonFields::whole(const std::string& key, Range<std::int64_t> range) {
  const Json* found = find(key, fmt::format("a whole number from {} to {}", range.least, range.most),
                           [&](const Json& value) { return is_whole_in(value, range); });
  return found == nullptr ? range.least : found->get<std::int64_t>();
}

double JsonFields::number(const std::string& key, Range<double> range) {
  const Json* found =
      find(key, fmt::format("a number from {} to {}", range.least, range.most), [&](const Json& value) {
        return value.is_number() && value.get<double>() >= range.least && value.get<double>() <= range.most;
      });
  return found == nullptr ? range.least : found->get<double>();
}

bool JsonFields::flag(const std::string& key) {
  const Json* found = find(key, "true or false", [](const Json& value) { return value.is_boolean(); });
  return found != nullptr && found->get<bool>();
}

std::string JsonFields::text(const std::string& key) {
  const Json* found = find(key, "text", is_string);
  return found == nullptr ? "" : found->get<std::string>();
}

std::vector<std::string> JsonFields::texts(const std::string& key) {
  const Json* found = find(key, "a list of texts", is_list_of<is_string>);
  return found == nullptr ? std::vector<std::string>() : found->get<std::vector<std::string>>();
}

TokenId JsonFields::id(const std::string& key) {
  const Json* found = find(key, "an id", is_id);
  return found == nullptr ? 0 : found->get<TokenId>();
}

std::optional<TokenId> JsonFields::id_or_null(const std::string& key) {
  const Json* found =
      find(key, "an id or null", [](const Json& value) { return value.is_null() || is_id(value); });
  if (found == nullptr || found->is_null()) return std::nullopt;
  return found->get<TokenId>();
}

TokenIds JsonFields::ids(const std::string& key) {
  const Json* found = find(key, "a list of ids", is_list_of<is_id>);
  return found == nullptr ? TokenIds() : found->get<TokenIds>();
}

std::size_t JsonFields::one_of(const std::string& key, const std::vector<std::string>& names) {
  const auto place = [&](const Json& value) { return std::ranges::find(names, value.get<std::string>()); };
  const Json* found = find(key, fmt::format("{}", fmt::join(names, " or ")), [&](const Json& value) {
    return value.is_string() && place(value) != names.end();
  });
  return found == nullptr ? 0 : place(*found) - names.begin();
}

void JsonFields::allow_only(const Json& known) {
  for (const std::string& key : keys()) {
    if (!known.contains(key))
      problems_->push_back(
          {prefix_ + key, "is not a key that this release knows, and may change what the model computes"});
  }
}

void JsonFields::option(Option& option) {
  if (!has(option.key)) return;
  find(option.key, option.expects, [&](const Json& value) {
    return option.set(value.is_string() ? value.get<std::string>() : dump_json(value));
  });
}

}  // namespace verto::model
