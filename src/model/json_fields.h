#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/document.h"
#include "common/options.h"
#include "common/tokens.h"

namespace verto::model {

// Reads one object of a file that people may edit. A bad field is noted by its full key, and a harmless
// value stands in for it, so that one pass finds them all.
class JsonFields {
 public:
  JsonFields(const Json* object, std::string prefix, std::vector<Evidence>& problems)
      : object_(object), prefix_(std::move(prefix)), problems_(&problems) {}

  [[nodiscard]] bool has(const std::string& key) const;  // and is not null
  [[nodiscard]] std::vector<std::string> keys() const;

  JsonFields section(const std::string& key);
  std::vector<JsonFields> sections(const std::string& key);  // a list of objects
  std::int64_t whole(const std::string& key, Range<std::int64_t> range);
  double number(const std::string& key, Range<double> range);
  bool flag(const std::string& key);
  std::string text(const std::string& key);
  std::vector<std::string> texts(const std::string& key);
  TokenId id(const std::string& key);
  std::optional<TokenId> id_or_null(const std::string& key);
  TokenIds ids(const std::string& key);
  std::size_t one_of(const std::string& key, const std::vector<std::string>& names);  // the index
  void allow_only(const Json& known);  // notes each key that this other object lacks
  void option(Option& option);         // keeps its default if absent

  template <typename Enum>
  Enum choice(const std::string& key, const Choices<Enum>& choices) {
    return choices[one_of(key, names_of(choices))].second;
  }

 private:
  // Null, with a note, unless the field is there and passes.
  const Json* find(const std::string& key, const std::string& expected,
                   const std::function<bool(const Json&)>& passes);

  const Json* object_;  // null for a section that was noted as missing
  std::string prefix_;
  std::vector<Evidence>* problems_;
};

}  // namespace verto::model
