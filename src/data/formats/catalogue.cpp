#include <fmt/format.h>
#include "common/sentence.h"
#include "common/text.h"
#include "data/formats/forms.h"
#include "data/formats/labels.h"
#include "data/formats/po_file.h"

namespace verto::data {
namespace {

// The messages of a PO file, and their plurals. A fuzzy translation counts as empty.
class CatalogueReader : public PairReader {
 public:
  explicit CatalogueReader(const CorpusRequest& request) {
    const WholeText file = read_whole_text(request.corpus.path, Declaration::po, request.names.encoding,
                                           request.key("encoding"));
    const std::vector<PoEntry> entries = parse_po(file);
    const bool is_reversed = runs_backwards(po_header_field(entries, "Language"), request);
    columns_.description = is_reversed ? "msgstr and msgid" : "msgid and msgstr";

    const LineNumbers lines(file.text);
    for (const PoEntry& entry : entries) {
      const auto add = [&](std::string id, std::string translation) {
        if (entry.has_flag("fuzzy")) translation.clear();
        make_one_line(id);
        make_one_line(translation);
        if (is_reversed) std::swap(id, translation);
        messages_.push_back({std::move(id), std::move(translation), lines.at(entry.id_begin)});
      };
      if (entry.is_header() || entry.id == "translator-credits") continue;
      // Of six forms, the first is for zero.
      const std::vector<PoString>& forms = entry.translations;
      add(entry.has_plural && forms.size() == 1 ? entry.plural_id : entry.id,
          forms[forms.size() == 6 ? 1 : 0].text);
      if (forms.size() > 1) add(entry.plural_id, forms.back().text);
    }
  }

  std::optional<TextPair> next() override {
    if (taken_ == messages_.size()) return std::nullopt;
    const Message& message = messages_[taken_++];
    return TextPair{message.source, message.target, message.line, is_text(message.source),
                    is_text(message.target)};
  }

  [[nodiscard]] std::optional<double> fraction_read() const override {
    return static_cast<double>(taken_ + 1) / static_cast<double>(messages_.size() + 1);
  }

 private:
  struct Message {
    std::string source;
    std::string target;
    std::int64_t line = 0;
  };

  // A catalogue names only the language of its translations.
  static bool runs_backwards(std::string_view stated, const CorpusRequest& request) {
    const LabelReader labels({request.source_language, request.target_language});
    const auto is_stated = [&](const std::string& language) {
      return labels.read_tag(stated.substr(0, stated.find('@'))).language ==
             labels.read_tag(language).language;
    };
    if (stated.empty() || is_stated(request.target_language)) return false;
    if (is_stated(request.source_language) || request.target_language.empty())
      return is_stated(request.source_language);
    throw Error(
        Diagnostic::error("ambiguous-columns",
                          fmt::format("in {}, the translations are in another language", request.corpus.path))
            .at(request.corpus.path, "has the language " + quote(stated))
            .at(request.origins.of("data.target_language"), "is " + quote(request.target_language))
            .fixed_by("give the catalogue for the target language"));
  }

  std::vector<Message> messages_;
  std::size_t taken_ = 0;
};

}  // namespace

std::unique_ptr<PairReader> open_catalogue(const CorpusRequest& request) {
  return std::make_unique<CatalogueReader>(request);
}

}  // namespace verto::data
