#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/document.h"
#include "common/io/line_reader.h"
#include "common/sentence.h"
#include "common/text.h"
#include "data/formats/columns.h"
#include "data/formats/json_fields.h"

namespace verto::data {
namespace {

struct JsonRecord {
  std::vector<JsonField> fields;
  std::int64_t line = 0;
  std::size_t bytes = 0;
  std::string invalid_line;  // as saved, if some of it is not text

  [[nodiscard]] std::string_view text_of(const std::string& name) const {
    const auto field = std::ranges::find(fields, name, &JsonField::name);
    return field == fields.end() ? std::string_view() : field->text;
  }
};

// The same JSON with nothing that could be a bad byte or half a surrogate pair, which the parser rejects.
std::string without_doubtful_text(std::string_view line) {
  std::string plain(line);
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const bool starts_surrogate =
        i >= 2 && line.substr(i - 2, 2) == "\\u" && (line[i] == 'd' || line[i] == 'D');
    if (starts_surrogate) plain[i] = '4';
    if (static_cast<unsigned char>(line[i]) >= 0x80) plain[i] = '?';
  }
  return plain;
}

class JsonLinesReader : public PairReader {
 public:
  explicit JsonLinesReader(const CorpusRequest& request)
      : request_(request), lines_(request.corpus.path, request.names.encoding) {
    for (std::size_t bytes = 0; head_.size() < head_records && bytes < head_bytes;) {
      std::optional<JsonRecord> record = read_record();
      if (!record) break;
      bytes += record->bytes;
      head_.push_back(std::move(*record));
    }
    if (head_.empty()) return;
    const Columns columns = describe_fields();
    const LabelReader labels({request.source_language, request.target_language});
    const ChosenColumns chosen = choose_columns(columns, request, labels);
    source_name_ = columns.all[chosen.source].name;
    target_name_ = columns.all[chosen.target].name;
    columns_ = chosen.account;
  }

  std::optional<TextPair> next() override {
    record_ = head_used_ < head_.size() ? std::move(head_[head_used_++]) : read_record();
    if (!record_) return std::nullopt;
    if (!record_->invalid_line.empty()) return TextPair{record_->invalid_line, {}, record_->line, false};
    const std::string_view source = record_->text_of(source_name_);
    const std::string_view target = record_->text_of(target_name_);
    return TextPair{source, target, record_->line, is_text(source), is_text(target)};
  }

  [[nodiscard]] std::optional<double> fraction_read() const override { return lines_.fraction_read(); }

 private:
  std::optional<JsonRecord> read_record() {
    std::optional<Line> line = lines_.next();
    while (line && is_blank(line->text)) line = lines_.next();
    if (!line) return std::nullopt;
    JsonRecord record{.line = line->number, .bytes = line->text.size()};
    std::optional<std::vector<JsonField>> fields = parse_json_fields(line->text);
    if (!fields) {
      fields = parse_json_fields(without_doubtful_text(line->text));
      record.invalid_line = trim_sentence(line->text);
    }
    if (!fields) refuse(*line);
    record.fields = std::move(*fields);
    for (JsonField& field : record.fields) make_one_line(field.text);
    return record;
  }

  [[nodiscard]] Columns describe_fields() const {
    Columns columns{.kind = Columns::Kind::field, .place = request_.place(head_.front().line)};
    std::map<std::string_view, std::size_t> indices;
    for (const JsonRecord& record : head_) {
      for (const JsonField& field : record.fields) {
        const auto [entry, is_new] = indices.emplace(field.name, columns.all.size());
        if (is_new) columns.all.push_back({field.name});
        columns.all[entry->second].note(field.text);
      }
    }
    return columns;
  }

  [[noreturn]] void refuse(const Line& line) const {
    const std::string_view text = trim_sentence(line.text);
    const Diagnostic malformed =
        Diagnostic::error("malformed-json",
                          fmt::format("a line of {} is not one JSON object", request_.corpus.path))
            .at(request_.place(line.number), quote(text));
    if (text.starts_with('[') || text == "{") {
      throw Error(
          malformed.fixed_by("write JSON Lines, one whole object a line; from an array: jq -c '.[]'"));
    }
    throw Error(malformed.fixed_by(fmt::format("mend or remove that line; a record may have {} and {} levels",
                                               format_count(max_columns, "field"), max_json_depth)));
  }

  CorpusRequest request_;
  LineReader lines_;
  std::vector<JsonRecord> head_;
  std::size_t head_used_ = 0;
  std::string source_name_;
  std::string target_name_;
  std::optional<JsonRecord> record_;  // holds the text of the last pair
};

}  // namespace

std::unique_ptr<PairReader> open_json_lines(const CorpusRequest& request) {
  return std::make_unique<JsonLinesReader>(request);
}

}  // namespace verto::data
