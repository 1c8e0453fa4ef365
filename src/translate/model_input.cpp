#include "translate/model_input.h"

#include <unicode/utf8.h>
#include <algorithm>
#include <ranges>
#include <set>
#include "common/letter_case.h"
#include "common/text.h"
#include "translate/casing.h"
#include "translate/line_text.h"
#include "translate/markup/words.h"

namespace verto::translate {
namespace {

struct Substitution {
  Span span;
  std::string text;
};

// As %d and {count} do, so that the grammar around it is that of a plural.
bool stands_for_number(const RichText& object) {
  const std::string& text = object.front().text;
  return object.size() == 1 &&
         (text == "#" || (text.starts_with('%') && text.find_last_of("diuf") == text.size() - 1) ||
          text.ends_with("count}"));
}

// Words that models copy, and that the sentence does not hold. If they run out, some serve again.
std::vector<std::string> choose_stand_ins(const MarkedText& sentence) {
  std::set<std::string> used;
  std::vector<std::string> chosen;
  for (const Code& code : sentence.codes) {
    if (code.role != Code::Role::object) continue;
    if (chosen.empty()) {
      for (const Span word : words_in(sentence.text)) used.insert(upper_case(word.of(sentence.text), ""));
    }
    std::string_view offered =
        stands_for_number(code.content) ? "12 15 20 30 25 18 16 14" : "X Y Z Q K W V J";
    std::string word;
    while (!offered.empty() && !used.insert(upper_case(word = take_word(offered), "")).second) {
    }
    chosen.push_back(std::move(word));
  }
  return chosen;
}

// A model copies a word of its target language, and inflects it, if both sides have the same pieces.
bool can_be_copied(const std::string& term, const tokenizer::TokenizerPair& tokenizers) {
  const TokenIds ids = tokenizers.source.encode(term, Side::source);
  return tokenizers.shares_ids() && std::ranges::count(ids, tokenizers.source.unknown_id()) == 0;
}

// Turns places in the text that the substitutions made into places in the original. Both are in order.
void undo_substitutions(std::span<Span> places, std::span<const Substitution> substitutions,
                        std::size_t size) {
  const auto original = [&, grown = std::ptrdiff_t{0}, next = substitutions.begin()](std::size_t offset,
                                                                                     bool is_end) mutable {
    for (; next != substitutions.end(); ++next) {
      const std::size_t begin = next->span.begin + grown;
      if (offset <= begin) break;
      if (offset < begin + next->text.size()) return is_end ? next->span.end : next->span.begin;
      grown += std::ssize(next->text) - static_cast<std::ptrdiff_t>(next->span.size());
    }
    return std::min(offset - grown, size);
  };
  auto of_begin = original;
  auto of_end = original;
  for (Span& place : places) place = {of_begin(place.begin, false), of_end(place.end, true)};
}

}  // namespace

void encode_sentence(Segment& sentence, const tokenizer::TokenizerPair& tokenizers,
                     const std::string& language, const Glossary& glossary, bool locates) {
  const std::string& source = sentence.source.text;
  sentence.stand_ins = choose_stand_ins(sentence.source);
  sentence.terms = glossary.terms_in(source);

  std::vector<Substitution> substitutions;
  for (const Code& code : sentence.source.codes) {
    if (code.role == Code::Role::object)
      substitutions.push_back(
          {{code.offset, code.offset + object_character.size()}, sentence.stand_ins[substitutions.size()]});
  }
  for (const TermUse& term : sentence.terms) {
    if (can_be_copied(term.targets.front(), tokenizers) &&
        term.span.of(source).find(object_character) == std::string_view::npos)
      substitutions.push_back({term.span, term.targets.front()});
  }
  std::ranges::sort(substitutions, {}, [](const Substitution& one) { return one.span.begin; });

  const Casing casing = casing_of(source);
  sentence.is_in_capitals = casing == Casing::capitals;
  std::string text =
      casing == Casing::ordinary ? source : in_familiar_case(source, casing, tokenizers.source, language);
  // A few letters change their length with their case.
  if (text.size() != source.size() && !substitutions.empty()) text = source;
  for (const Substitution& one : std::views::reverse(substitutions))
    text.replace(one.span.begin, one.span.size(), one.text);

  sentence.ids = tokenizers.source.encode(text);
  if (!locates && sentence.source.codes.empty() && sentence.terms.empty() && sentence.numbers.empty()) return;
  sentence.pieces = locate_pieces(text, sentence.ids, tokenizers.source);
  undo_substitutions(sentence.pieces, substitutions, source.size());
}

Segment take_part(const Segment& sentence, Span ids, MarkedCutter& cutter) {
  const std::size_t start = cutter.position();
  std::size_t end = ids.end == sentence.ids.size() ? cutter.text().size()
                                                   : std::max(start, sentence.pieces[ids.end - 1].end);
  while (end < cutter.text().size() && U8_IS_TRAIL(cutter.text()[end])) ++end;
  const auto within = [&](Span span) {
    return Span{std::clamp(span.begin, start, end) - start, std::clamp(span.end, start, end) - start};
  };

  Segment part{.source = cutter.take_until(end), .is_in_capitals = sentence.is_in_capitals};
  for (std::size_t index = ids.begin; index < ids.end; ++index) {
    part.ids.push_back(sentence.ids[index]);
    part.pieces.push_back(within(sentence.pieces[index]));
  }
  const auto first_term = std::ranges::lower_bound(sentence.terms, start, {},
                                                   [](const TermUse& term) { return term.span.begin; });
  for (auto term = first_term; term != sentence.terms.end() && term->span.begin < end; ++term)
    part.terms.push_back({within(term->span), term->targets});
  const auto objects = std::ranges::count(part.source.codes, Code::Role::object, &Code::role);
  const auto first_object = sentence.stand_ins.begin() + cutter.objects_taken() - objects;
  part.stand_ins.assign(first_object, first_object + objects);
  return part;
}

}  // namespace verto::translate
