#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "data/formats/columns.h"
#include "data/formats/translation_units.h"

namespace verto::data {
namespace {

constexpr std::size_t max_unit_languages = 1000;

// Each unit is matched by itself, since one memory may say en-US here and en-GB there.
class UnitReader : public PairReader {
 public:
  UnitReader(const CorpusRequest& request, std::unique_ptr<TranslationUnits> units)
      : request_(request),
        labels_({request.source_language, request.target_language}),
        units_(std::move(units)) {
    languages_.place = request.corpus.path;
    for (std::size_t bytes = 0; head_.size() < head_records && bytes < head_bytes;) {
      std::optional<TranslationUnit> unit = read_unit();
      if (!unit) break;
      bytes += unit->bytes;
      head_.push_back(std::move(*unit));
    }
    if (!head_.empty()) settle_languages();
  }

  std::optional<TextPair> next() override {
    unit_ = head_used_ < head_.size() ? std::move(head_[head_used_++]) : read_unit();
    if (!unit_) {
      if (!has_whole_pair_ && !head_.empty()) refuse("no unit has both the source and the target language");
      return std::nullopt;
    }
    const std::vector<UnitVariant>& variants = unit_->variants;
    const UnitVariant* source = find_variant(source_, "source");
    const UnitVariant* target = find_variant(target_, "target");
    const bool is_whole = source != nullptr && target != nullptr && source != target;
    has_whole_pair_ |= is_whole;
    // A unit that is only untranslated is an empty pair.
    if (!is_whole && (variants.size() > 1 || source == target))
      return TextPair{variants.front().text,     variants.back().text, unit_->line, true, true,
                      DropReason::other_language};
    TextPair pair{source != nullptr ? source->text : std::string_view(),
                  target != nullptr ? target->text : std::string_view(), unit_->line};
    if (is_whole && (!source->has_segment || !target->has_segment)) pair.not_a_pair = DropReason::no_segment;
    return pair;
  }

  [[nodiscard]] std::optional<double> fraction_read() const override { return units_->fraction_read(); }

 private:
  std::optional<TranslationUnit> read_unit() {
    std::optional<TranslationUnit> unit = units_->next();
    if (!unit) return unit;
    for (UnitVariant& variant : unit->variants) {
      const auto [known, is_new] = tags_.try_emplace(variant.language);
      if (!is_new) continue;
      if (tags_.size() > max_unit_languages)
        refuse(fmt::format("there are more than {} languages", max_unit_languages));
      known->second = labels_.read_tag(variant.language);
      const auto is_same = [&](const Column& listed) { return tags_.at(listed.name) == known->second; };
      if (std::ranges::none_of(languages_.all, is_same))
        languages_.all.push_back({.name = variant.language, .worded = 1});
    }
    return unit;
  }

  // What is not configured follows from the header and the first units.
  void settle_languages() {
    const CorpusOptions& corpus = request_.corpus;
    std::string source = corpus.source_column.empty() ? request_.source_language : corpus.source_column;
    std::string target = corpus.target_column.empty() ? request_.target_language : corpus.target_column;
    if (source.empty() || target.empty()) {
      CorpusRequest informed = request_;
      const Label stated = labels_.read_tag(units_->source_language());
      if (source.empty() && language_fit(stated, labels_.read_tag(target)) == 0) {
        informed.source_language = units_->source_language();
        informed.origins.record("data.source_language", corpus.path + " srclang, for");
      }
      // A second kind of the source's language is not the target, if there is any other language.
      Columns candidates = languages_;
      const Label from = labels_.read_tag(source.empty() ? informed.source_language : source);
      std::erase_if(candidates.all, [&](const Column& column) {
        const Label& label = tags_.at(column.name);
        return label.language == from.language && language_fit(label, from) == 0;
      });
      if (candidates.all.size() < 2 || !target.empty()) candidates = languages_;
      const ChosenColumns chosen = choose_columns(candidates, informed, labels_);
      if (source.empty()) source = candidates.all[chosen.source].name;
      if (target.empty()) target = candidates.all[chosen.target].name;
    }
    source_ = labels_.read_tag(source);
    target_ = labels_.read_tag(target);
    columns_.description = fmt::format("languages {} and {}", quote(source), quote(target));
  }

  [[nodiscard]] const UnitVariant* find_variant(const Label& wanted, std::string_view side) const {
    const auto fit = [&](const UnitVariant& variant) {
      return language_fit(tags_.at(variant.language), wanted);
    };
    const auto best = std::ranges::max_element(unit_->variants, {}, fit);
    if (best == unit_->variants.end() || fit(*best) == 0) return nullptr;
    for (const UnitVariant& other : unit_->variants) {
      if (fit(other) < fit(*best) || tags_.at(other.language) == tags_.at(best->language)) continue;
      refuse(fmt::format("both {} and {} could be the {} at line {}", quote(best->language),
                         quote(other.language), side, unit_->line));
    }
    return &*best;
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    throw Error(unsettled_columns(languages_, request_, labels_, problem));
  }

  CorpusRequest request_;
  LabelReader labels_;
  std::unique_ptr<TranslationUnits> units_;
  std::map<std::string, Label> tags_;  // each spelling met so far
  Columns languages_{.kind = Columns::Kind::language};
  std::vector<TranslationUnit> head_;
  std::size_t head_used_ = 0;
  Label source_;
  Label target_;
  bool has_whole_pair_ = false;
  std::optional<TranslationUnit> unit_;  // holds the text of the last pair
};

}  // namespace

std::unique_ptr<PairReader> open_units(const CorpusRequest& request, CorpusFormat format) {
  return std::make_unique<UnitReader>(request, format == CorpusFormat::tmx     ? tmx_units(request)
                                               : format == CorpusFormat::xliff ? xliff_units(request)
                                                                               : tbx_units(request));
}

}  // namespace verto::data
