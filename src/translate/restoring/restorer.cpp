#include "translate/restoring/restorer.h"

#include <unicode/uchar.h>
#include <algorithm>
#include <cctype>
#include <ranges>
#include <utility>
#include "common/text.h"
#include "translate/line_text.h"
#include "translate/markup/words.h"
#include "translate/restoring/alignment.h"
#include "translate/restoring/tag_placement.h"

namespace verto::translate {
namespace {

// Something of the source that the translation must hold.
struct Kept {
  enum class Kind { object, number, term };

  Kind kind;
  Span source;
  RichText content;
  std::vector<Span> found;  // in what the model wrote
};

bool is_wordlike(std::string_view text) {
  return u_isalnum(first_code_point(text)) != 0;
}

// Scripts without case attach their particles to a Latin letter.
std::vector<Span> occurrences(std::string_view text, std::string_view word) {
  const auto joins = [](std::int32_t character) {
    return character > 0 && (u_isdigit(character) != 0 || u_hasBinaryProperty(character, UCHAR_CASED) != 0);
  };
  const auto same_letter = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  std::vector<Span> spans;

  for (std::size_t at = 0; at + word.size() <= text.size(); ++at) {
    const Span span{at, at + word.size()};
    if (std::ranges::equal(span.of(text), word, same_letter) && !joins(last_code_point(text.substr(0, at))) &&
        !joins(first_code_point(text.substr(span.end))))
      spans.push_back(span);
  }
  return spans;
}

class Restoration {
 public:
  Restoration(const Segment& segment, std::string_view written, const Restoring& restoring)
      : segment_(segment), source_(segment.source.text), written_(written), restoring_(restoring) {
    find_numbers();
    find_objects();
    find_terms();
    if (restoring.is_protected) find_inventions();
  }

  RichText finish(const WordAligner& align) {
    const bool is_whole = std::ranges::all_of(kept_, [](const Kept& kept) { return kept.found.size() == 1; });
    if (kept_.empty() && invented_.empty() && segment_.source.codes.empty() && !restoring_.aids.aligns)
      return {{.text = std::string(written_)}};
    split_into_words();
    if (!is_whole || restoring_.aids.aligns || has_inner_code(segment_.source, source_words_)) weigh(align);

    for (const Span span : invented_) remove(word_at(span));
    for (const Kept& kept : kept_) take_found(kept);
    for (const Kept& kept : kept_) {
      if (kept.found.empty()) put_back(kept);
    }
    if (restoring_.aids.aligns) record_origins();
    RichText runs = place_tags(segment_.source, source_words_, words_);
    restore_argument_order(runs);
    return runs;
  }

 private:
  [[nodiscard]] bool is_taken(Span span) const {
    return std::ranges::any_of(taken_, [&](Span other) { return other.overlaps(span); });
  }

  void find_numbers() {
    const NumberRules& rules = restoring_.number_rules;
    const bool mends = restoring_.is_protected && !rules.regroups();
    for (const Number& number : segment_.numbers) {
      if (const std::optional<Span> found = NumberRules::find(number, written_, taken_)) {
        taken_.push_back(*found);
        if (mends && !rules.is_spelt_right(number, found->of(written_)))
          kept_.push_back({Kept::Kind::number, number.span, {{.text = number.spelling}}, {*found}});
      } else if (NumberRules::find(number, written_, {})) {
        continue;  // a translation may say once what its source repeats
      } else if (mends) {
        // With any letters before it, as in A320.
        Span span = number.span;
        while (span.begin > 0 && std::isalpha(static_cast<unsigned char>(source_[span.begin - 1])) != 0)
          --span.begin;
        kept_.push_back(
            {Kept::Kind::number,
             span,
             {{.text = std::string(Span{span.begin, number.span.begin}.of(source_)) + number.spelling}}});
      } else {
        restoring_.flags.insert("numbers-differ");
      }
    }
  }

  void find_objects() {
    const std::vector<std::string>& all = segment_.stand_ins;
    auto stand_in = all.begin();
    for (const Code& code : segment_.source.codes) {
      if (code.role != Code::Role::object) continue;
      std::vector<Span> found = occurrences(written_, *stand_in);
      std::erase_if(found, [&](Span span) { return is_taken(span); });
      if (std::find(stand_in + 1, all.end(), *stand_in) != all.end() && !found.empty()) found.resize(1);
      taken_.insert(taken_.end(), found.begin(), found.end());
      kept_.push_back({Kept::Kind::object,
                       {code.offset, code.offset + object_character.size()},
                       code.content,
                       std::move(found)});
      ++stand_in;
    }
  }

  void find_terms() {
    for (const TermUse& term : segment_.terms) {
      if (!restoring_.aids.glossary->is_used(term, written_))
        kept_.push_back({Kept::Kind::term, term.span, {{.text = term.targets.front()}}});
    }
  }

  // A model that has learnt from software strings writes placeholders and tags of its own.
  void find_inventions() {
    if (written_.find_first_of("%{<") == std::string_view::npos) return;
    std::size_t end = 0;
    for (const Inline& run : Protector().protect({{.text = std::string(written_)}})) {
      const Span span{end, end + run.spelling().size()};
      end = span.end;
      if (run.kind == Inline::Kind::text || run.text.find_first_of("%{<") != 0 || is_taken(span) ||
          source_.find(run.text) != std::string_view::npos)
        continue;
      invented_.push_back(span);
      taken_.push_back(span);
    }
  }

  void split_into_words() {
    std::vector<std::size_t> cuts(segment_.source.codes.size());
    std::ranges::transform(segment_.source.codes, cuts.begin(), &Code::offset);
    source_words_ = words_in(source_, cuts);

    // A word with a tag inside, such as H<sub>2</sub>O, is cut alike where it is copied.
    std::vector<std::size_t> target_cuts;
    for (const Span word : words_in(source_)) {
      const auto inner = std::ranges::subrange(std::ranges::upper_bound(cuts, word.begin),
                                               std::ranges::lower_bound(cuts, word.end));
      for (const Span copy : inner.empty() ? std::vector<Span>() : occurrences(written_, word.of(source_))) {
        for (const std::size_t cut : inner) target_cuts.push_back(copy.begin + cut - word.begin);
      }
    }
    std::vector<Span> replaced = invented_;  // each of these is one word
    for (const Kept& kept : kept_) replaced.insert(replaced.end(), kept.found.begin(), kept.found.end());
    for (const Span span : replaced) target_cuts.insert(target_cuts.end(), {span.begin, span.end});
    std::ranges::sort(target_cuts);

    for (const Span word : words_in(written_, target_cuts)) {
      const bool joins = !spans_.empty() && std::ranges::any_of(replaced, [&](Span span) {
        return span.overlaps(word) && span.overlaps(spans_.back());
      });
      if (joins) {
        spans_.back().end = word.end;
      } else {
        spans_.push_back(word);
      }
    }
    std::size_t end = 0;
    for (const Span span : spans_)
      words_.push_back({std::string(Span{std::exchange(end, span.end), span.begin}.of(written_)),
                        {{.text = std::string(span.of(written_))}}});
  }

  void weigh(const WordAligner& align) {
    const auto is_copy = [&](Span source, Span target) {
      return source.of(source_) == target.of(written_) ||
             (source.of(source_) == object_character && is_taken(target));
    };
    const bool is_same = std::ranges::equal(source_words_, spans_, is_copy);
    Weights weights = is_same ? Weights() : align(source_words_, spans_);
    for (std::size_t word = 0; word < words_.size(); ++word)
      words_[word].weights = is_same ? only({word, word + 1}) : std::move(weights[word]);
  }

  [[nodiscard]] std::vector<float> only(Span source_words) const {
    std::vector<float> weights(source_words_.size());
    for (std::size_t word = source_words.begin; word < source_words.end; ++word)
      weights[word] = 1 / static_cast<float>(source_words.size());
    return weights;
  }

  [[nodiscard]] std::size_t word_at(Span span) const {
    return std::ranges::find_if(spans_, [&](Span other) { return other.overlaps(span); }) - spans_.begin();
  }

  void remove(std::size_t word) {
    if (word + 1 < words_.size() && (word == 0 || (words_[word].gap.empty() != words_[word + 1].gap.empty() &&
                                                   is_wordlike(spelling_of(words_[word + 1].content)))))
      words_[word + 1].gap = words_[word].gap;
    words_.erase(words_.begin() + static_cast<std::ptrdiff_t>(word));
    spans_.erase(spans_.begin() + static_cast<std::ptrdiff_t>(word));
  }

  void fill(std::size_t word, const Kept& kept) {
    words_[word].content = kept.content;
    words_[word].weights = only(words_under(kept.source, source_words_));
  }

  void take_found(const Kept& kept) {
    if (kept.found.empty()) return;
    const Span best =
        kept.found.size() == 1 ? kept.found.front() : std::ranges::max(kept.found, {}, [&](Span span) {
          return weight_within(words_[word_at(span)], words_under(kept.source, source_words_));
        });
    fill(word_at(best), kept);
    for (const Span span : kept.found) {
      if (span != best) remove(word_at(span));
    }
    if (kept.found.size() > 1) restoring_.flags.insert("repaired");
  }

  void put_back(const Kept& kept) {
    restoring_.flags.insert(kept.kind == Kept::Kind::term ? "term-missing" : "repaired");
    const Span source = words_under(kept.source, source_words_);
    // A number that the source does not have is most likely this one, garbled.
    const auto merit = [&](std::size_t word) {
      const std::string_view text = spans_[word].of(written_);
      if (text.empty() || is_taken(spans_[word]) || !is_wordlike(text)) return 0.0;
      const bool is_stray = kept.kind == Kept::Kind::number &&
                            text.find_first_of("0123456789") != std::string_view::npos &&
                            occurrences(source_, text).empty();
      return weight_within(words_[word], source) + (is_stray ? 0.4 : 0);
    };
    constexpr double enough = 0.5;
    std::size_t best = 0;
    for (std::size_t word = 0; word < words_.size(); ++word) best = merit(word) > merit(best) ? word : best;
    if (words_.empty() || merit(best) < enough)
      return insert(best_split(words_, {0, words_.size()}, source.begin, [](std::size_t) { return 0.0; }),
                    kept);

    // With the rest of what was written for it, as all of "4, 8-27".
    const auto reach = [&](int direction) {
      const auto fits = [&](std::size_t word) { return word < words_.size() && merit(word) >= enough; };
      const auto links = [&](std::size_t word) {
        return word < words_.size() && spans_[word].size() > 0 && !is_taken(spans_[word]) &&
               words_[word].gap.empty() && !is_wordlike(spans_[word].of(written_));
      };
      std::size_t word = best;
      while (fits(word + direction) || (links(word + direction) && fits(word + (2 * direction))))
        word += fits(word + direction) ? direction : 2 * direction;
      return word;
    };
    const Span range{reach(-1), reach(1) + 1};
    words_.erase(words_.begin() + static_cast<std::ptrdiff_t>(range.begin + 1),
                 words_.begin() + static_cast<std::ptrdiff_t>(range.end));
    spans_.erase(spans_.begin() + static_cast<std::ptrdiff_t>(range.begin + 1),
                 spans_.begin() + static_cast<std::ptrdiff_t>(range.end));
    taken_.push_back(spans_[range.begin]);
    fill(range.begin, kept);
  }

  void insert(std::size_t place, const Kept& kept) {
    const std::string before = place == 0 ? "" : spelling_of(words_[place - 1].content);
    const std::string after = place == words_.size() ? "" : spelling_of(words_[place].content);
    const bool starts_word =
        is_wordlike(after) || (!after.empty() && words_[place].content.front().kind != Inline::Kind::text);
    const bool is_in_brackets = starts_word && words_[place].gap.empty() && !is_wordlike(before);
    const bool is_spaced = place > 0 && !is_in_brackets && !needs_no_space(last_code_point(before));
    if (starts_word && !needs_no_space(first_code_point(after))) words_[place].gap = " ";
    words_.insert(words_.begin() + static_cast<std::ptrdiff_t>(place), {is_spaced ? " " : ""});
    spans_.insert(spans_.begin() + static_cast<std::ptrdiff_t>(place), Span());
    fill(place, kept);
  }

  void record_origins() {
    for (TargetWord& word : words_) {
      const auto best = std::ranges::max_element(word.weights);
      if (best == word.weights.end()) continue;
      const Span source = source_words_[best - word.weights.begin()];
      Span origin{significant_before(segment_.source, source.begin),
                  significant_before(segment_.source, source.end)};
      for (const Code& code : segment_.source.codes) {
        if (code.offset == source.begin && code.role != Code::Role::object)
          origin.begin += count_significant(spelling_of(code.content));
      }
      for (Inline& run : word.content) run.origin = origin;
    }
  }

  void restore_argument_order(RichText& runs) const {
    auto next = runs.begin();
    for (const Code& code : segment_.source.codes) {
      for (const Inline& argument : code.content | std::views::filter(is_unnumbered)) {
        next = std::find_if(next, runs.end(), is_unnumbered);
        if (next->name != argument.name) restoring_.flags.insert("arguments-swapped");
        next++->text = argument.text;
      }
    }
  }

  const Segment& segment_;
  std::string_view source_;
  std::string_view written_;
  const Restoring& restoring_;
  std::vector<Kept> kept_;
  std::vector<Span> invented_;
  std::vector<Span> taken_;  // of `written_`: what stands for something already, or is invented
  std::vector<Span> source_words_;
  std::vector<TargetWord> words_;
  std::vector<Span> spans_;  // [words], in `written_`; empty for one that was inserted
};

}  // namespace

RichText restore(const Segment& segment, std::string_view written, const WordAligner& align,
                 const Restoring& restoring) {
  return Restoration(segment, written, restoring).finish(align);
}

}  // namespace verto::translate
