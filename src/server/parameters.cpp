#include "server/parameters.h"

#include <fmt/format.h>
#include <algorithm>
#include "server/access.h"

namespace verto::server {
namespace {

[[noreturn]] void refuse_value(const std::string& name, std::string_view expected) {
  throw Refusal(400, fmt::format("Invalid request: {} must be {}", name, expected));
}

// The library cuts a value at any = or ;, even within quotation marks, which would cost a file its extension.
std::string quoted_value(const httplib::FormData& part, const std::string& key,
                         const std::string& otherwise) {
  const auto header = part.headers.find("Content-Disposition");
  const std::string text = header == part.headers.end() ? "" : header->second + ";";
  const std::size_t mark = text.find(" " + key + "=\"");
  if (mark == std::string::npos || text.find(" " + key + "*=") != std::string::npos) return otherwise;
  const std::size_t start = mark + key.size() + 3;
  return text.substr(start, text.find("\";", start) - start);
}

// The tree takes many times the bytes of its text, so its size is limited as it grows.
nlohmann::json parse_object(const std::string& text, const std::string& name) {
  using Event = nlohmann::json::parse_event_t;
  constexpr std::size_t most_containers = 1000;
  std::size_t values = 0;
  std::size_t containers = 0;
  const auto count = [&](int /*depth*/, Event event, nlohmann::json& /*value*/) {
    values += event == Event::value ? 1 : 0;
    containers += event == Event::object_start || event == Event::array_start ? 1 : 0;
    if (values > 3 * Parameters::most_values || containers > most_containers)
      refuse_value(name, fmt::format("smaller: a list may have {} texts", Parameters::most_values));
    return true;
  };
  nlohmann::json parsed = nlohmann::json::parse(text, count, /*allow_exceptions=*/false);
  if (!parsed.is_object()) refuse_value(name, "a JSON object, in UTF-8");
  return parsed;
}

}  // namespace

bool is_utf8(const std::string& bytes) {
  try {
    std::ignore = nlohmann::json(bytes).dump();
    return true;
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

std::int64_t count_characters(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

Refusal body_too_large(std::int64_t most_bytes) {
  return {413, fmt::format("The request exceeds the size limit of {} MB", most_bytes >> 20)};
}

Parameters::Parameters(const httplib::Request& request, const httplib::ContentReader* body,
                       std::int64_t most_bytes, const Charge& charge)
    : is_query_(body == nullptr) {
  for (const auto& [name, text] : request.params) add_field(name, text);
  if (body != nullptr) read_body(request, *body, most_bytes, charge);
}

void Parameters::read_body(const httplib::Request& request, const httplib::ContentReader& body,
                           std::int64_t most_bytes, const Charge& charge) {
  constexpr std::size_t most_fields = 100;
  std::vector<httplib::FormData> parts(request.is_multipart_form_data() ? 0 : 1);
  std::int64_t room = most_bytes;
  const auto begin_part = [&](const httplib::FormData& part) {
    parts.push_back({.name = quoted_value(part, "name", part.name),
                     .filename = quoted_value(part, "filename", part.filename)});
    return parts.size() <= most_fields;
  };
  const auto append = [&](const char* bytes, std::size_t size) {
    charge(static_cast<std::int64_t>(size));
    parts.back().content.append(bytes, size);
    return (room -= static_cast<std::int64_t>(size)) >= 0;
  };
  if (!(request.is_multipart_form_data() ? body(begin_part, append) : body(append)))
    throw room < 0 ? body_too_large(most_bytes)
                   : Refusal(400, "Invalid request: its body is malformed or cut short");

  if (request.is_multipart_form_data()) {
    for (httplib::FormData& part : parts) {
      if (part.name != "file") add_field(part.name, part.content);
      if (part.name == "file")
        file = {part.filename.substr(part.filename.find_last_of("/\\") + 1), std::move(part.content)};
    }
    return;
  }
  // curl calls everything a form unless it is told otherwise.
  const std::string& content = parts.front().content;
  if (content.starts_with("{\"") ||
      ascii_lower_case(request.get_header_value("Content-Type")).find("json") != std::string::npos) {
    nlohmann::json object = parse_object(content, "the body");
    for (const auto& [name, value] : object.items()) values_[name] = std::move(value);
    return;
  }
  if (std::cmp_greater(std::ranges::count(content, '&'), most_fields))
    refuse_value("the form", "URL-encoded, with at most 100 fields");
  httplib::Params fields;
  httplib::detail::parse_query_text(content, fields);
  for (const auto& [name, text] : fields) add_field(name, text);
}

void Parameters::add_field(const std::string& name, const std::string& text) {
  if (values_.contains(name)) unmet_[name] = "given once; send several texts as a JSON array";
  // Browsers end a form's lines with CR LF.
  std::string plain;
  for (const char byte : text) {
    if (byte == '\n' && plain.ends_with('\r')) plain.pop_back();
    plain += byte;
  }
  if (!is_utf8(plain)) unmet_[name] = "in UTF-8";
  values_[name] = std::move(plain);
}

const nlohmann::json& Parameters::value(const std::string& name) const {
  static const nlohmann::json none;
  if (unmet_.contains(name)) refuse_value(name, unmet_.at(name));
  const auto found = values_.find(name);
  return found == values_.end() || *found == Json("") ? none : *found;
}

std::string Parameters::text(const std::string& name) const {
  if (value(name).is_null()) return {};
  if (!value(name).is_string()) refuse_value(name, "a text");
  return value(name);
}

std::string Parameters::required_text(const std::string& name) const {
  if (value(name).is_null()) throw Refusal(400, "Invalid request: missing " + name + " parameter");
  return text(name);
}

std::vector<std::string> Parameters::texts(const std::string& name) const {
  if (!is_list(name)) return {required_text(name)};
  const nlohmann::json& list = value(name);
  if (list.empty() || list.size() > most_values || !std::ranges::all_of(list, &nlohmann::json::is_string))
    refuse_value(name, fmt::format("a text, or a list of 1 to {} texts", most_values));
  return list;
}

int Parameters::digit(const std::string& name) const {
  const nlohmann::json& given = value(name);
  if (given.is_null()) return 0;
  for (int digit = 0; digit <= 9; ++digit) {
    if (given == digit || given == std::to_string(digit)) return digit;
  }
  refuse_value(name, "a number from 0 to 9");
}

bool Parameters::flag(const std::string& name) const {
  const nlohmann::json& given = value(name);
  if (given.is_boolean()) return given;
  if (!given.is_null() && given != "true" && given != "false") refuse_value(name, "true or false");
  return given == "true";
}

std::vector<std::pair<std::string, std::string>> Parameters::pairs(const std::string& name) const {
  if (value(name).is_null()) return {};
  const nlohmann::json object = value(name).is_string() ? parse_object(text(name), name) : value(name);
  if (!object.is_object() || !std::ranges::all_of(object, &nlohmann::json::is_string))
    refuse_value(name, "a JSON object that gives a text for each term");
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const auto& [term, translation] : object.items()) {
    pairs.emplace_back(term, translation);
    if (pairs.size() > 1000 || std::max(count_characters(term), count_characters(pairs.back().second)) > 200)
      refuse_value(name, "at most 1,000 terms, each of at most 200 characters");
  }
  return pairs;
}

}  // namespace verto::server
