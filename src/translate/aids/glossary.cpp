#include "translate/aids/glossary.h"

#include <unicode/uchar.h>
#include <algorithm>
#include <cctype>
#include <set>
#include "common/language.h"
#include "common/letter_case.h"
#include "common/text.h"
#include "tokenizer/normalization.h"
#include "translate/line_text.h"
#include "translate/markup/words.h"

namespace verto::translate {
namespace {

constexpr std::size_t longest_ending = 4;  // in characters

bool is_vowel(std::string_view character) {
  constexpr std::string_view vowels =
      "aeiouyáéíóúýàèìòùâêîôûäëïöüãõåæøāēīōūąęėįųăıаеиоуыэюяёіїєьйαεηιουωάέήίόύώ";
  return !character.empty() && vowels.find(character) != std::string_view::npos;
}

// Without the last vowel, which an ending may replace.
std::string_view stem_of(std::string_view word) {
  const std::vector<std::string_view> letters = characters_of(word);
  return letters.size() > 3 && is_vowel(letters.back()) ? word.substr(0, word.size() - letters.back().size())
                                                        : word;
}

// "Side panel" and "side-panel" are one term.
std::vector<Span> words_without_hyphens(std::string_view text) {
  std::vector<Span> words = words_in(text);
  std::erase_if(words, [&](Span word) { return word.of(text) == "-"; });
  return words;
}

// As in user_name or book.txt.
bool is_in_identifier(std::string_view text, Span word) {
  const auto joins = [&](std::size_t mark, std::size_t beyond) {
    return beyond < text.size() && mark < text.size() && (text[mark] == '_' || text[mark] == '.') &&
           std::isalnum(static_cast<unsigned char>(text[beyond])) != 0;
  };
  return joins(word.begin - 1, word.begin - 2) || joins(word.end, word.end + 1);
}

std::string folded(std::string_view text) {
  return tokenizer::composed(lower_case(text));
}

bool holds_stems(std::string_view text, const std::vector<std::string>& stems) {
  for (std::size_t start = 0;
       !stems.empty() && (start = text.find(stems.front(), start)) != std::string_view::npos; ++start) {
    std::size_t end = start + stems.front().size();
    const bool has_rest = std::all_of(stems.begin() + 1, stems.end(), [&](const std::string& stem) {
      const std::size_t next = text.substr(end, stem.size() + (2 * longest_ending)).find(stem);
      if (next != std::string_view::npos) end += next + stem.size();
      return next != std::string_view::npos;
    });
    // So few letters also occur by chance within other words.
    const bool is_distinct = end - start > 4 || !is_letter(last_code_point(text.substr(0, start))) ||
                             !is_letter(first_code_point(text.substr(end))) ||
                             needs_no_space(first_code_point(stems.front()));
    if (has_rest && is_distinct) return true;
  }
  return false;
}

}  // namespace

Glossary::Glossary(const std::string& source_language, const std::string& target_language,
                   std::shared_ptr<const Glossary> base)
    : source_is_english_(short_language_code(source_language) == "en"), base_(std::move(base)) {
  static const std::set<std::string> only_adding{"", "en", "de", "nl", "sv", "da", "nb", "tr", "id"};
  target_replaces_endings_ = !only_adding.contains(short_language_code(target_language));
}

void Glossary::add(std::string_view source, std::string_view target) {
  Term term;
  for (const Span word : words_without_hyphens(source)) term.words.push_back(folded(word.of(source)));
  if (term.words.empty() || is_blank(target)) return;
  if (source.size() <= 3 && source == upper_case(source, "")) term.acronym = source;

  std::string stem(stem_of(term.words.front()));
  const auto [first, last] = terms_.equal_range(stem);
  auto known = std::find_if(first, last, [&](const auto& other) {
    return other.second.words == term.words && other.second.acronym == term.acronym;
  });
  if (known == last) known = terms_.emplace(std::move(stem), std::move(term));
  std::vector<std::string>& targets = known->second.targets;
  if (std::string text = tokenizer::composed(target); std::ranges::count(targets, text) == 0)
    targets.push_back(std::move(text));
}

bool Glossary::is_form_of(std::string_view word, std::string_view lemma) const {
  if (word == lemma) return true;
  const std::string_view stem = stem_of(lemma);
  if (!word.starts_with(stem) || lemma.size() < 3) return false;
  const bool is_added = word.starts_with(lemma);
  const std::string_view ending = word.substr(is_added ? lemma.size() : stem.size());
  if (ending.empty()) return false;
  if (is_added && ending == "s") return lemma != "new";
  if (!source_is_english_) {
    const std::vector<std::string_view> letters = characters_of(word.substr(stem.size()));
    return letters.size() < longest_ending &&
           (is_vowel(letters.front()) || (is_added && (ending == "n" || ending == "x")));
  }
  if (!is_added)
    return lemma.ends_with('y') ? ending == "ies" || ending == "ied"
                                : lemma.ends_with('e') && ending == "ing";
  if (ending == "es") return lemma.find_last_of("sxzho") == lemma.size() - 1;
  // "Stop" gives "stopped", so "cared" is not from "car".
  const bool is_doubled = ending.front() == lemma.back() && !lemma.ends_with('e');
  const auto has_vowel_at = [&](std::size_t from_end) {
    return is_vowel(lemma.substr(lemma.size() - from_end, 1));
  };
  const bool must_double = lemma.size() <= 4 && !has_vowel_at(1) && has_vowel_at(2) && !has_vowel_at(3) &&
                           lemma.find_last_of("wx") != lemma.size() - 1 && !has_vowel_at(lemma.size());
  const std::string_view rest = ending.substr(is_doubled ? 1 : 0);
  return ((rest == "ed" || rest == "ing") && (is_doubled || !must_double)) ||
         (ending == "d" && lemma.ends_with('e'));
}

std::vector<TermUse> Glossary::terms_in(std::string_view sentence) const {
  std::vector<TermUse> uses;
  if (is_empty()) return uses;
  const std::vector<Span> spans = words_without_hyphens(sentence);
  std::vector<std::string> words;
  words.reserve(spans.size());
  for (const Span span : spans) words.push_back(folded(span.of(sentence)));

  for (std::size_t start = 0; start < words.size();) {
    const Term* best = nullptr;
    const auto merit = [](const Term& term) {
      return std::tuple(term.words.size(), term.words.back().size(), term.words, term.acronym);
    };
    const std::string& word = words[start];
    for (std::size_t cut = 0; cut < std::min(word.size(), 2 * longest_ending); ++cut) {
      for (const Glossary* glossary = this; glossary != nullptr; glossary = glossary->base_.get()) {
        const auto [first, last] = glossary->terms_.equal_range(word.substr(0, word.size() - cut));
        for (const auto& [stem, term] : std::ranges::subrange(first, last)) {
          const bool fits =
              term.words.size() <= words.size() - start &&
              spans[start].of(sentence).starts_with(term.acronym.substr(0, spans[start].size())) &&
              std::equal(
                  term.words.begin(), term.words.end(), &word,
                  [&](const std::string& lemma, const std::string& form) { return is_form_of(form, lemma); });
          if (fits && (best == nullptr || merit(term) > merit(*best))) best = &term;
        }
      }
    }
    const Span use{spans[start].begin, spans[start + (best == nullptr ? 0 : best->words.size() - 1)].end};
    if (best != nullptr && !is_in_identifier(sentence, use)) uses.push_back({use, best->targets});
    start += best == nullptr ? 1 : best->words.size();
  }
  return uses;
}

std::vector<std::string> Glossary::stems_of(std::string_view target) const {
  std::vector<std::string> stems;
  const std::string small = folded(target);
  for (std::string_view rest = small; !rest.empty();) {
    const std::string_view word = take_word(rest);
    if (!word.empty()) stems.emplace_back(target_replaces_endings_ ? stem_of(word) : word);
  }
  return stems;
}

bool Glossary::is_used(const TermUse& term, std::string_view translation) const {
  const std::string text = folded(translation);
  return std::ranges::any_of(term.targets,
                             [&](const std::string& target) { return holds_stems(text, stems_of(target)); });
}

search::Phrase Glossary::phrase_for(const TermUse& term, const tokenizer::Tokenizer& target) const {
  search::Phrase phrase;
  std::size_t longest = 0;
  const auto add = [&](const std::string& before, const std::string& text) {
    const TokenIds lead = target.encode(before);
    TokenIds ids = target.encode(before + text, Side::target);
    if (ids.size() <= lead.size() || !std::equal(lead.begin(), lead.end(), ids.begin())) return;
    ids.erase(ids.begin(), ids.begin() + std::ssize(lead));
    if (std::ranges::count(ids, target.unknown_id()) > 0 || std::ranges::count(phrase.spellings, ids) > 0)
      return;
    longest = std::max(longest, ids.size());
    phrase.spellings.push_back(std::move(ids));
  };
  std::vector<std::vector<std::string>> stems;
  for (const std::string& text : term.targets) {
    const std::string first(characters_of(text).front());
    const std::string rest = text.substr(first.size());
    // As a word, at the start of a sentence, after a hyphen, and within a compound.
    add("0", " " + text);
    add("", upper_case(first, "") + rest);
    add("(", text);
    if (rest == lower_case(rest)) add("(", lower_case(text));
    stems.push_back(stems_of(text));
  }
  phrase.ends = [target, stems, reach = (2 * longest) + 2](std::span<const TokenId> ids) {
    const std::string tail = folded(target.decode(ids.last(std::min(ids.size(), reach))));
    return std::ranges::any_of(stems,
                               [&](const std::vector<std::string>& one) { return holds_stems(tail, one); });
  };
  return phrase;
}

}  // namespace verto::translate
