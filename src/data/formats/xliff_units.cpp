#include "data/formats/translation_units.h"

namespace verto::data {
namespace {

// Of versions 1.2 and 2. A target that is marked as not translated yet, or as a machine's suggestion, counts
// as empty.
class XliffUnits : public TranslationUnits {
 public:
  explicit XliffUnits(const CorpusRequest& request)
      : TranslationUnits(request, "XLIFF", {"xliff"}),
        target_language_(request.target_language.empty() ? "x-target" : request.target_language) {}

 private:
  void open_structure(std::string_view name, const XmlAttributes& attributes) override {
    if (name == "xliff" || name == "file") {
      const std::string source = attributes.value_of(name == "file" ? "source-language" : "srcLang");
      const std::string target = attributes.value_of(name == "file" ? "target-language" : "trgLang");
      if (!source.empty()) source_language_ = source;
      if (!target.empty()) target_language_ = target;
    } else if (name == "trans-unit" || name == "segment") {
      begin_unit();
      unit_depth_ = depth();
      is_draft_ = attributes.value_of("subState") == "verto:machine";
    } else if (unit_ && depth() == unit_depth_ + 1 && (name == "source" || name == "target")) {
      const std::string state = attributes.value_of("state");
      add_variant(name == "source" ? source_language_ : target_language_);
      begin_segment();
      is_draft_ = is_draft_ || state == "new" || state == "needs-translation" ||
                  (state.starts_with("needs-") && attributes.value_of("state-qualifier") == "mt-suggestion");
    }
  }

  void close_structure(std::string_view /*name*/) override {
    if (!unit_ || depth() != unit_depth_) return;
    if (unit_->variants.size() == 1) add_variant(target_language_);
    for (UnitVariant& variant : unit_->variants) variant.has_segment = true;
    if (is_draft_ && !unit_->variants.empty()) unit_->variants.back().text.clear();
    end_unit();
  }

  std::string target_language_;
  int unit_depth_ = 0;
  bool is_draft_ = false;
};

}  // namespace

std::unique_ptr<TranslationUnits> xliff_units(const CorpusRequest& request) {
  return std::make_unique<XliffUnits>(request);
}

}  // namespace verto::data
