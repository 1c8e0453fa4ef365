#include "data/formats/translation_units.h"

namespace verto::data {
namespace {

class TmxUnits : public TranslationUnits {
 public:
  explicit TmxUnits(const CorpusRequest& request) : TranslationUnits(request, "TMX", {"tmx"}) {}

 private:
  void open_structure(std::string_view name, const XmlAttributes& attributes) override {
    if (name == "header") {
      source_language_ = attributes.value_of("srclang");
      if (source_language_ == "*all*") source_language_.clear();
    } else if (name == "tu") {
      begin_unit();
    } else if (name == "tuv") {
      if (!unit_) refuse("the <tu> that starts this unit is missing");
      add_variant(attributes.value_of("lang"));
    } else if (name == "seg" && unit_ && !unit_->variants.empty()) {
      begin_segment();
    }
  }

  void close_structure(std::string_view name) override {
    if (name == "tu") end_unit();
  }
};

}  // namespace

std::unique_ptr<TranslationUnits> tmx_units(const CorpusRequest& request) {
  return std::make_unique<TmxUnits>(request);
}

}  // namespace verto::data
