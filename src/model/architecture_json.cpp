#include "model/architecture_json.h"

#include <nlohmann/json.hpp>

#include "common/overloaded.h"

namespace verto::model {

Json architecture_to_json(const Architecture& architecture) {
  const Overloaded stored{
      []<typename Enum>(Enum value, const Choices<Enum>& choices) { return Json(name_of(value, choices)); },
      [](const std::optional<TokenId>& id, ByType) { return id ? Json(*id) : Json(); },
      [](const auto& value, const auto& /*limits*/) { return Json(value); }};
  Json fields;
  for_each_field([&](const char* key, auto member, const auto& limits, const char* /*help*/) {
    fields[key] = stored(architecture.*member, limits);
  });
  return fields;
}

Architecture read_architecture(JsonFields fields) {
  fields.allow_only(architecture_to_json({}));
  Architecture architecture;
  const auto read = [&](const char* key, auto member, const auto& limits, const char* /*help*/) {
    Overloaded{[&](std::int64_t& size, Range<std::int64_t> range) { size = fields.whole(key, range); },
               [&](double& number, Range<double> range) { number = fields.number(key, range); },
               [&]<typename Enum>(Enum& value, const Choices<Enum>& choices) {
                 value = fields.has(key) ? fields.choice(key, choices) : value;
               },
               [&](bool& flag, ByType) { flag = fields.has(key) ? fields.flag(key) : flag; },
               [&](TokenId& id, ByType) { id = fields.id(key); },
               [&](std::optional<TokenId>& id, ByType) { id = fields.id_or_null(key); },
               [&](TokenIds& ids, ByType) { ids = fields.ids(key); }}(architecture.*member, limits);
  };
  for_each_core_field(read);
  for_each_feature([&](const char* key, const auto&... field) {
    if (fields.has(key)) read(key, field...);
  });
  return architecture;
}

std::string field_text(const Architecture& architecture, const std::string& key) {
  const Json value = architecture_to_json(architecture).at(key);
  return value.is_string() ? value.get<std::string>() : dump_json(value);
}

}  // namespace verto::model
