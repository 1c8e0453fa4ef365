#include "translate/sentence_splitter.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/language.h"
#include "common/letter_case.h"
#include "common/text.h"
#include "translate/line_text.h"

namespace verto::translate {
namespace {

std::set<std::string_view> words_of(std::string_view list) {
  std::set<std::string_view> words;
  while (!list.empty()) words.insert(take_word(list));
  return words;
}

// Those that no rule below finds, and that are no common word in any of the languages.
bool is_common_abbreviation(std::string_view word) {
  static const auto words = words_of(
      "Prof Gen Gov Sen Rep Rev Hon Col Capt Maj Adm Pres Supt Messrs Inc Corp Co Bros Dept Univ Assn Ave "
      "Fig Figs "
      "Vol Ed Eq No Nos Art Sec Ref Tel Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Calif etc approx "
      "incl excl esp al "
      "est vol fig ca "
      "Abs Abb Anm Aufl Dipl Ing Mio Tab Kap Okt Dez Jahrh Bzw usw evtl inkl exkl sog geb gest max min bspw "
      "ehem eigtl insb "
      "zzgl engl franz lat "
      "MM Mme Mmes Mlle Ste av apr env ex chap art janv févr juil sept oct nov déc "
      "Sra Srta Dra Ud Uds pág núm aprox Sig Dott Avv ecc pag dhr mevr bijv enz "
      "ул им др см гг тыс млн млрд руб стр проф");
  return words.contains(word);
}

// Words that start sentences, and that no name or term after an abbreviation starts with.
bool is_opening_word(std::string_view word) {
  static const auto words = words_of(
      "a an the this that these those there he she it they we you i his her its their our my some several "
      "many two three "
      "four but however and if when what in on at "
      "der die das ein eine einer er sie es wir ich dies diese dieser zwei drei vier mehrere aber und wenn "
      "im am "
      "le les un une des il elle ils elles nous vous je ce cette ces mais et deux trois dans");
  const std::string_view letters = word.substr(0, word.find_first_of(",'"));
  return letters.size() < 10 && words.contains(lower_case(letters));
}

bool is_terminal(std::int32_t character) {
  if (character < 0x80) return character == '.' || character == '!' || character == '?';
  return character == U'…' || u_hasBinaryProperty(character, UCHAR_S_TERM) != 0;
}

bool is_quote_or(UCharCategory bracket, std::int32_t character) {
  return u_charType(character) == bracket || u_hasBinaryProperty(character, UCHAR_QUOTATION_MARK) != 0;
}

std::string_view without_opening_marks(std::string_view text) {
  while (!text.empty()) {
    std::size_t length = 0;
    const std::int32_t character = next_code_point(text, length);
    if (!is_quote_or(U_START_PUNCTUATION, character) && character != U'¿' && character != U'¡') break;
    text.remove_prefix(length);
  }
  return text;
}

// Moves past further terminals, and the quotation marks and brackets that close the sentence.
std::size_t end_of_closing_marks(std::string_view text, std::size_t end, bool has_no_spaces) {
  while (end < text.size()) {
    // French sets its closing guillemet apart.
    const bool is_spaced = text.substr(end).starts_with(" » ") || text.substr(end) == " »";
    std::size_t next = end + (is_spaced ? 1 : 0);
    const std::int32_t character = next_code_point(text, next);
    const bool opens = u_charType(character) == U_START_PUNCTUATION ||
                       (has_no_spaces && u_charType(character) == U_INITIAL_PUNCTUATION);
    if (opens || (!is_terminal(character) && !is_quote_or(U_END_PUNCTUATION, character))) break;
    end = next;
  }
  return end;
}

bool consists_of(std::string_view word, std::string_view characters) {
  return !word.empty() && word.find_first_not_of(characters) == std::string_view::npos;
}

// An address is written small wherever it stands.
bool starts_small(std::string_view text) {
  constexpr std::size_t enough_of_an_address = 100;
  text = without_opening_marks(text).substr(0, enough_of_an_address);
  return u_islower(first_code_point(text)) != 0 && has_words(take_word(text));
}

// Captions and list items often lack their full stop, as in "a dog on a beach A cat sleeps on a bed". This
// cuts 17 lines wrongly in 730,000 of news, debates, manuals and encyclopaedia articles.
bool lacks_full_stop_before(std::string_view sentence, std::string_view rest) {
  static const auto openers = words_of("A An The This These There Two Three Four Five Several Some Many");
  static const auto links =
      words_of("and or to of in is are was were for with as at on by from has have the a");
  static const auto lettered = words_of(
      "vitamin hepatitis type class grade group plan option column row cell section part annex appendix "
      "category series "
      "level model figure table list letter key drive point");
  const std::string_view opener = take_word(rest);
  if (!openers.contains(opener)) return false;
  const std::string_view before = sentence.substr(sentence.rfind(' ') + 1);
  const std::string_view after = take_word(rest);
  if (!consists_of(before, "abcdefghijklmnopqrstuvwxyz") || links.contains(before) || !starts_small(after))
    return false;
  if (opener == "A" && (lettered.contains(before) || links.contains(after))) return false;
  return (sentence.size() > 200 || std::ranges::count(sentence, ' ') >= 3) &&
         rest.find(' ') != std::string_view::npos;
}

}  // namespace

std::string_view list_marker(std::string_view text) {
  constexpr std::size_t longest = 12;
  const std::size_t space = text.substr(0, longest).find(' ');
  if (space == std::string_view::npos || space == 0) return {};
  const std::string_view word = text.substr(0, space);
  const std::string_view label =
      word.substr(word.starts_with('(') ? 1 : 0, space - (word.starts_with('(') ? 2 : 1));
  const bool is_number =
      (consists_of(label, "0123456789.") && label.find('.') != 0) || consists_of(label, "IVX");
  const bool is_marker = word.ends_with(')')   ? is_number || (label.size() == 1 && has_words(label))
                         : word.ends_with('.') ? is_number
                                               : word == "•" || word == "-" || word == "*";
  return is_marker ? text.substr(0, space + 1) : std::string_view();
}

SentenceSplitter::SentenceSplitter(const std::string& language, std::vector<std::string> abbreviations)
    : abbreviations_(std::move(abbreviations)) {
  static const auto without = words_of("en fr es it pt nl ru uk sv");
  may_write_dotted_ordinals_ = !without.contains(short_language_code(language));
}

bool SentenceSplitter::is_abbreviation(std::string_view word) const {
  constexpr std::size_t longest = 24;
  if (word.empty() || word.size() > longest) return false;
  // An initial, or the last letters of such as "U.S", "e.g" and "Ph.D".
  const std::string_view last = word.substr(word.find_last_of(".-") + 1);
  std::size_t first_length = 0;
  const bool has_case =
      !last.empty() && u_hasBinaryProperty(next_code_point(last, first_length), UCHAR_CASED) != 0;
  if (has_case &&
      (first_length == last.size() || (word.find('.') != std::string_view::npos && last.size() == 2)))
    return true;
  // Without a vowel, as "Dr", "Mrs" and "bzw".
  const bool has_no_vowel = consists_of(word.substr(0, 1), "BCDFGHJKLMNPQRSTVWXZbcdfghjklmnpqrstvwxz") &&
                            consists_of(word.substr(1), "bcdfghjklmnpqrstvwxz");
  const auto is_listed = [&](std::string_view form) {
    return is_common_abbreviation(form) || std::ranges::binary_search(abbreviations_, form);
  };
  return has_no_vowel || is_listed(word) || is_listed(last);
}

// `sentence` lacks its full stop.
bool SentenceSplitter::ends_at_full_stop(std::string_view sentence, std::string_view rest) const {
  const std::string_view word = without_opening_marks(sentence.substr(sentence.rfind(' ') + 1));
  if (word.empty()) return true;  // tokenized text
  static const auto never_last = words_of("e.g i.e z.B d.h u.a vs cf bzw vgl ex Mr Mrs Ms Dr Prof");
  if (never_last.contains(word) || sentence.ends_with("z. B") || sentence.ends_with("d. h")) return false;
  const bool is_ordinal = may_write_dotted_ordinals_ && word.size() <= 4 &&
                          ((word.size() < 4 && consists_of(word, "0123456789")) || consists_of(word, "IVX"));
  // Among capitals "DR" stands for "Dr". Among small letters, such as "BMW" is an acronym, and has no full
  // stop of its own.
  const bool is_raised = word.size() > 1 && consists_of(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") &&
                         sentence.substr(sentence.size() - std::min<std::size_t>(sentence.size(), 40))
                                 .find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
  const bool is_doubtful = is_ordinal || is_abbreviation(word) ||
                           (is_raised && is_abbreviation(word.front() + lower_case(word.substr(1))));
  std::string_view following = without_opening_marks(rest);
  const bool opens_sentence = is_opening_word(take_word(following));
  // A writer who began without a capital may go on so.
  if (starts_small(rest))
    return !is_doubtful && word.size() > 2 && (opens_sentence || starts_small(sentence));
  return !is_doubtful || opens_sentence;
}

std::vector<std::string_view> SentenceSplitter::split(std::string_view text) const {
  std::vector<std::string_view> sentences;
  std::size_t start = 0;
  bool has_letter = false;  // since the start; the number of a list's item is no sentence
  for (std::size_t position = list_marker(text).size(); position < text.size();) {
    const std::size_t stop = position;
    const std::int32_t character = next_code_point(text, position);
    has_letter = has_letter || is_letter(character);
    const auto end_sentence = [&](std::size_t end, std::string_view rest) {
      sentences.push_back(text.substr(start, end - start));
      start = text.size() - rest.size();
      position = start + list_marker(rest).size();
      has_letter = false;
    };
    if (character == ' ' && position < text.size() && text[position] >= 'A' && text[position] <= 'Z' &&
        lacks_full_stop_before(text.substr(start, stop - start), text.substr(position)))
      end_sentence(stop, text.substr(position));
    if (!has_letter || !is_terminal(character)) continue;
    const bool has_no_spaces = needs_no_space(character);
    position = end_of_closing_marks(text, position, has_no_spaces);
    const std::string_view rest = text.substr(std::min(text.find_first_not_of(' ', position), text.size()));
    if (rest.empty() || (text[position] != ' ' && !has_no_spaces)) continue;

    const std::string_view sentence = text.substr(start, stop - start);
    const std::string_view marks = text.substr(stop, position - stop);
    if (u_hasBinaryProperty(first_code_point(rest), UCHAR_TERMINAL_PUNCTUATION) != 0) continue;
    // A quotation that is closed without a space, as 「…。」と, is part of what follows.
    if (text[position] != ' ' && !is_terminal(last_code_point(marks)) && is_letter(first_code_point(rest)))
      continue;
    if (character == U'．' && u_isdigit(first_code_point(rest)) != 0) continue;
    const bool is_alone = consists_of(marks, "!?") && starts_small(sentence);
    if (marks == "." ? !ends_at_full_stop(sentence, rest) : starts_small(rest) && !is_alone) continue;
    end_sentence(position, rest);
  }
  if (start < text.size()) sentences.push_back(text.substr(start));
  return sentences;
}

void record_sentence_stats(model::TextProfile& profile, std::span<const std::string> sources,
                           const std::string& language) {
  struct Uses {
    std::int64_t all = 0;
    std::int64_t dotted_within = 0;  // with a full stop, and not at the end of the line
  };
  std::map<std::string_view, Uses> words;
  for (std::string_view rest : sources) {
    while (!rest.empty()) {
      const std::string_view word = without_opening_marks(take_word(rest));
      const std::string_view stem = word.substr(0, word.find_last_not_of(".,;:!?)") + 1);
      if (!is_letter(first_code_point(stem))) continue;
      Uses& uses = words[stem];
      ++uses.all;
      if (!rest.empty() && word.substr(stem.size()).starts_with('.')) ++uses.dotted_within;
    }
  }

  const SentenceSplitter by_rule(language, {});
  constexpr std::size_t longest_abbreviation = 16;
  profile.abbreviations.clear();
  for (const auto& [word, uses] : words) {
    if (uses.dotted_within >= 3 && uses.dotted_within * 10 >= uses.all * 9 &&
        word.size() <= longest_abbreviation && !by_rule.is_abbreviation(word))
      profile.abbreviations.emplace_back(word);
  }
  const SentenceSplitter splitter(language, profile.abbreviations);
  const auto several = std::ranges::count_if(
      sources, [&](const std::string& source) { return splitter.split(source).size() > 1; });
  profile.multi_sentence_share =
      static_cast<double>(several) / static_cast<double>(std::max<std::size_t>(sources.size(), 1));
}

}  // namespace verto::translate
