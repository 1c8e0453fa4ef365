#include <algorithm>
#include <utility>
#include "data/formats/translation_units.h"

namespace verto::data {
namespace {

// A term base, of 2008 or 2019. An entry gives a unit of its preferred terms, and one more for each synonym.
class TbxUnits : public TranslationUnits {
 public:
  explicit TbxUnits(const CorpusRequest& request) : TranslationUnits(request, "TBX", {"tbx", "martif"}) {}

 private:
  static constexpr const char* status = "*status";  // in place of a language, for a note on the term before

  void open_structure(std::string_view name, const XmlAttributes& attributes) override {
    if (depth() == 1) source_language_ = attributes.value_of("lang");
    if (name == "termEntry" || name == "conceptEntry") begin_unit();
    if (name == "langSet" || name == "langSec") language_ = attributes.value_of("lang");
    const std::string type = attributes.value_of("type");
    const bool is_status = name == "termNote" && (type == "administrativeStatus" ||
                                                  type == "normativeAuthorization" || type == "usageStatus");
    if (!unit_ || (name != "term" && !is_status)) return;
    add_variant(is_status ? status : language_);
    begin_segment();
  }

  void close_structure(std::string_view name) override {
    if (!unit_ || (name != "termEntry" && name != "conceptEntry")) return;
    std::vector<UnitVariant> terms;
    for (UnitVariant& variant : std::exchange(unit_->variants, {})) {
      if (variant.language != status) {
        terms.push_back(std::move(variant));
      } else if (!terms.empty() &&
                 (variant.text.starts_with("deprecated") || variant.text.starts_with("superseded"))) {
        terms.pop_back();
      } else if (!terms.empty() && variant.text.starts_with("preferred")) {
        std::rotate(std::ranges::find(terms, terms.back().language, &UnitVariant::language), terms.end() - 1,
                    terms.end());
      }
    }
    std::vector<UnitVariant> synonyms;
    for (const UnitVariant& term : terms)
      (std::ranges::count(unit_->variants, term.language, &UnitVariant::language) == 0 ? unit_->variants
                                                                                       : synonyms)
          .push_back(term);
    const TranslationUnit preferred = *unit_;
    end_unit();
    constexpr std::size_t most_synonyms = 200;
    if (synonyms.size() > most_synonyms) refuse("this entry has more than 200 synonyms", "split it");
    for (const UnitVariant& synonym : synonyms)
      *std::ranges::find(units_.emplace_back(preferred).variants, synonym.language, &UnitVariant::language) =
          synonym;
  }

  std::string language_;
};

}  // namespace

std::unique_ptr<TranslationUnits> tbx_units(const CorpusRequest& request) {
  return std::make_unique<TbxUnits>(request);
}

}  // namespace verto::data
