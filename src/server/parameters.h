#pragma once

#include <httplib.h>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>
#include "server/refusal.h"

namespace verto::server {

using Json = nlohmann::ordered_json;

// What a request says in its query string and in its body, be that JSON or a form. Null and empty values
// count as left out. Whatever is malformed throws Refusal.
class Parameters {
 public:
  static constexpr std::size_t most_values = 10'000;

  struct File {
    std::string name;  // without any folder
    std::string bytes;
  };

  // Is told how many more bytes have come, and may throw.
  using Charge = std::function<void(std::int64_t)>;

  // `body` is null for a request that has none.
  Parameters(const httplib::Request& request, const httplib::ContentReader* body, std::int64_t most_bytes,
             const Charge& charge);

  [[nodiscard]] bool is_query() const { return is_query_; }
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] std::string required_text(const std::string& name) const;
  [[nodiscard]] bool is_list(const std::string& name) const { return value(name).is_array(); }
  [[nodiscard]] std::vector<std::string> texts(const std::string& name) const;  // one, or a list; required
  [[nodiscard]] int digit(const std::string& name) const;                       // 0 if left out
  [[nodiscard]] bool flag(const std::string& name) const;
  // A JSON object of texts, which a form gives as one text.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> pairs(const std::string& name) const;

  std::optional<File> file;

 private:
  void read_body(const httplib::Request& request, const httplib::ContentReader& body, std::int64_t most_bytes,
                 const Charge& charge);
  void add_field(const std::string& name, const std::string& text);
  [[nodiscard]] const nlohmann::json& value(const std::string& name) const;

  bool is_query_;
  nlohmann::json values_ = nlohmann::json::object();
  std::map<std::string, std::string_view> unmet_;  // what a malformed field must be, should it be asked for
};

Refusal body_too_large(std::int64_t most_bytes);

bool is_utf8(const std::string& bytes);
std::int64_t count_characters(const std::string& text);

}  // namespace verto::server
