#include "data/formats/json_fields.h"

#include <nlohmann/json.hpp>

#include "common/document.h"
#include "data/formats/forms.h"

namespace verto {
namespace {

// Nothing with a longer name could be chosen, and each field holds a copy of its parents' names.
constexpr std::size_t longest_field_name = 200;

// Receives the parser's events, so that no tree is built.
class FieldCollector : public nlohmann::json_sax<nlohmann::json> {
 public:
  std::vector<JsonField> fields;

  bool start_object(std::size_t /*size*/) override {
    if (!prefix_sizes_.empty()) name_ += '.';
    prefix_sizes_.push_back(name_.size());
    return is_shallow();
  }
  bool end_object() override {
    name_.resize(std::max<std::size_t>(prefix_sizes_.back(), 1) - 1);
    prefix_sizes_.pop_back();
    return true;
  }
  bool start_array(std::size_t /*size*/) override {
    ++open_arrays_;
    return is_inside_object() && is_shallow();
  }
  bool end_array() override {
    --open_arrays_;
    return true;
  }
  bool key(string_t& key) override {
    name_.resize(prefix_sizes_.back());
    name_ += key;
    return true;
  }
  bool string(string_t& text) override {
    if (open_arrays_ == 0 && name_.size() <= longest_field_name) fields.push_back({name_, std::move(text)});
    return is_inside_object() && fields.size() <= max_columns;
  }

  bool null() override { return is_inside_object(); }
  bool boolean(bool /*value*/) override { return is_inside_object(); }
  bool number_integer(number_integer_t /*value*/) override { return is_inside_object(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return is_inside_object(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override {
    return is_inside_object();
  }
  bool binary(binary_t& /*value*/) override { return false; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  [[nodiscard]] bool is_inside_object() const { return !prefix_sizes_.empty(); }
  [[nodiscard]] bool is_shallow() const { return std::ssize(prefix_sizes_) + open_arrays_ <= max_json_depth; }

  std::string name_;
  std::vector<std::size_t> prefix_sizes_;  // how much of the name belongs to each open object
  int open_arrays_ = 0;
};

}  // namespace

std::optional<std::vector<JsonField>> parse_json_fields(std::string_view line) {
  FieldCollector collector;
  // The parser would stop at a zero byte and ignore the rest.
  if (line.find('\0') != std::string_view::npos || !nlohmann::json::sax_parse(line, &collector))
    return std::nullopt;
  return std::move(collector.fields);
}

}  // namespace verto
