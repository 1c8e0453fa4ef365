#include "data/formats/po_file.h"

#include <fmt/format.h>
#include <algorithm>
#include <charconv>
#include <ranges>
#include <utility>
#include "common/sentence.h"
#include "common/text.h"
#include "verto/diagnostic.h"

namespace verto::data {
namespace {

class PoParser {
 public:
  explicit PoParser(const WholeText& file) : file_(file) {}

  std::vector<PoEntry> parse() {
    const std::string_view text = file_.text;
    for (std::size_t end = 0; start_ < text.size(); start_ = end + 1) {
      end = std::min(text.find('\n', start_), text.size());
      line_ = trim_sentence(text.substr(start_, end - start_));
      if (line_.starts_with('#')) {
        read_comment();
      } else if (!line_.empty()) {
        read_keyword();
      }
    }
    start_ = entry_.id_begin;
    end_entry();
    return std::move(entries_);
  }

 private:
  enum class Stage { comments, context, id, translations };

  [[noreturn]] void refuse(const std::string& fact) const {
    throw Error(Diagnostic::error("malformed-document", file_.name + " cannot be read as PO")
                    .at(fmt::format("{}:{}", file_.name, LineNumbers(file_.text).at(start_)), fact)
                    .fixed_by("mend the file there; msgfmt --check lists all such faults"));
  }

  [[nodiscard]] std::size_t offset_of(std::string_view part) const { return part.data() - file_.text.data(); }

  void end_entry() {
    if (stage_ == Stage::comments) return;
    if (stage_ != Stage::translations) refuse("an entry lacks its msgstr");
    entries_.push_back(std::exchange(entry_, {}));
    stage_ = Stage::comments;
    string_ = nullptr;
    has_begun_ = false;
  }

  void read_comment() {
    end_entry();
    if (line_.starts_with("#~")) {
      entry_ = {};
      has_begun_ = false;
    }
    if (line_.starts_with("#|") && !std::exchange(has_begun_, true)) entry_.begin = start_;
    if (!line_.starts_with("#,")) return;
    entry_.flags_begin = offset_of(line_) + 2;
    for (const auto flag : std::views::split(line_.substr(2), ','))
      entry_.flags.emplace_back(trim_sentence({flag.begin(), flag.end()}));
  }

  void read_keyword() {
    const std::string_view keyword = trim_sentence(line_.substr(0, line_.find('"')));
    const std::string_view quoted = line_.substr(std::min(line_.find('"'), line_.size()));
    if (keyword == "msgctxt" || keyword == "msgid") {
      if (keyword == "msgctxt" || stage_ != Stage::context) end_entry();
      if (!std::exchange(has_begun_, true)) entry_.begin = start_;
      entry_.id_begin = start_;
      entry_.has_context = keyword == "msgctxt" || entry_.has_context;
      stage_ = keyword == "msgid" ? Stage::id : Stage::context;
      context_.clear();
      string_ = keyword == "msgid" ? &entry_.id : &context_;
    } else if (keyword == "msgid_plural" && stage_ == Stage::id && !entry_.has_plural) {
      entry_.has_plural = true;
      string_ = &entry_.plural_id;
    } else if (stage_ >= Stage::id &&
               (entry_.has_plural ? keyword == fmt::format("msgstr[{}]", entry_.translations.size())
                                  : keyword == "msgstr" && stage_ == Stage::id)) {
      stage_ = Stage::translations;
      string_ = &entry_.translations.emplace_back("", offset_of(quoted)).text;
    } else if (!keyword.empty() || string_ == nullptr) {
      refuse(quote(line_) + " does not belong here");
    }
    read_string(quoted);
    if (stage_ == Stage::translations) entry_.translations.back().end = offset_of(quoted) + quoted.size();
  }

  void read_string(std::string_view quoted) {
    std::size_t at = 1;
    while (at < quoted.size() && quoted[at] != '"') {
      if (quoted[at++] != '\\' || at == quoted.size()) {
        *string_ += quoted[at - 1];
      } else if (const std::size_t named = std::string_view("ntrabfv\"\\").find(quoted[at]);
                 named != std::string_view::npos) {
        *string_ += "\n\t\r\a\b\f\v\"\\"[named];
        ++at;
      } else {
        const bool is_hex = quoted[at] == 'x';
        const std::string_view digits = quoted.substr(at + (is_hex ? 1 : 0), is_hex ? 2 : 3);
        unsigned char byte = 0;
        const auto [end, fault] =
            std::from_chars(digits.data(), digits.data() + digits.size(), byte, is_hex ? 16 : 8);
        if (fault != std::errc()) refuse(quote(quoted.substr(at - 1, 2)) + " is no escape");
        *string_ += static_cast<char>(byte);
        at = end - quoted.data();
      }
    }
    if (at + 1 != quoted.size())
      refuse(at < quoted.size() ? "text follows a closing quotation mark" : "a quotation mark is missing");
  }

  const WholeText& file_;
  std::size_t start_ = 0;  // of the line
  std::string_view line_;
  std::vector<PoEntry> entries_;
  PoEntry entry_;
  Stage stage_ = Stage::comments;
  bool has_begun_ = false;
  std::string context_;
  std::string* string_ = nullptr;  // that a line in quotation marks continues
};

}  // namespace

bool PoEntry::has_flag(std::string_view flag) const {
  return std::ranges::count(flags, flag) > 0;
}

std::vector<PoEntry> parse_po(const WholeText& file) {
  return PoParser(file).parse();
}

std::string_view po_header_field(const std::vector<PoEntry>& entries, std::string_view name) {
  const auto header = std::ranges::find_if(entries, &PoEntry::is_header);
  if (header == entries.end()) return {};
  for (const auto part : std::views::split(header->translations.front().text, '\n')) {
    const std::string_view line(part.begin(), part.end());
    if (line.starts_with(name) && line.substr(name.size()).starts_with(':'))
      return trim_sentence(line.substr(name.size() + 1));
  }
  return {};
}

}  // namespace verto::data
