#include <fmt/format.h>
#include <algorithm>
#include <charconv>
#include <map>
#include <ranges>
#include "common/language.h"
#include "common/text.h"
#include "data/formats/po_file.h"
#include "translate/documents/splicer.h"
#include "translate/line_text.h"
#include "translate/markup/pattern.h"
#include "verto/diagnostic.h"

namespace verto::translate {
namespace {

// The header's Plural-Forms, for a template. Empty for a language that is not listed.
std::string plural_forms_of(const std::string& language) {
  constexpr const char* few = "n%10>=2 && n%10<=4 && (n%100<12 || n%100>14) ? 1 : 2);";
  const std::vector<std::pair<std::string_view, std::string>> rules{
      {"ja ko zh vi th id ms", "nplurals=1; plural=0;"},
      {"en de nl sv da nb nn fi et hu el bg it es pt ca eu he tr af sq eo", "nplurals=2; plural=(n != 1);"},
      {"fr hi fa", "nplurals=2; plural=(n > 1);"},
      {"ru uk be sr hr bs", std::string("nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : ") + few},
      {"pl", std::string("nplurals=3; plural=(n==1 ? 0 : ") + few},
      {"cs sk", "nplurals=3; plural=(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2);"},
      {"ro", "nplurals=3; plural=(n==1 ? 0 : n==0 || (n%100>0 && n%100<20) ? 1 : 2);"},
      {"ar", "nplurals=6; plural=(n<3 ? n : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5);"}};
  for (auto [languages, rule] : rules) {
    while (!languages.empty()) {
      if (take_word(languages) == short_language_code(language)) return rule;
    }
  }
  return {};
}

// 0 if the rule has no number yet.
std::size_t count_forms(std::string_view rule) {
  constexpr std::size_t most_forms = 20;
  std::size_t count = 0;
  const std::string_view number = rule.substr(std::min(rule.find_first_not_of("nplurals= "), rule.size()));
  std::from_chars(number.data(), number.data() + number.size(), count);
  return std::min(count, most_forms);
}

// As gettext writes it: a text of several lines starts on a line of its own.
std::string po_string(std::string_view text, std::string_view line_end) {
  constexpr std::string_view escaped = "\n\t\r\a\b\f\v\"\\";
  const std::string next_line = fmt::format("\"{}\"", line_end);
  std::string written = text.find('\n') < text.size() - 1 ? '"' + next_line : "\"";
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t named = escaped.find(text[at]);
    const auto byte = static_cast<unsigned char>(text[at]);
    written += named != std::string_view::npos ? std::string{'\\', "ntrabfv\"\\"[named]}
               : byte < ' '                    ? fmt::format("\\{:03o}", byte)
                                               : std::string(1, text[at]);
    if (text[at] == '\n' && at + 1 < text.size()) written += next_line;
  }
  return written + '"';
}

// The characters that a format string writes twice where they stand for themselves.
std::string doubled_characters(const data::PoEntry& entry) {
  std::string characters;
  for (const std::string& flag : entry.flags) {
    if (!flag.ends_with("-format") || flag.starts_with("no-") || flag.starts_with("impossible-")) continue;
    static const Pattern with_percent(
        "(?:possible-)?(?:c|objc|python|java-printf|javascript|php|perl|ruby|go|awk|lua|tcl|boost|gcc-"
        "internal|sh-printf)-format");
    static const Pattern with_braces(R"((?:possible-)?(?:python-brace|csharp|rust|c\+\+)-format)");
    characters += with_percent.length_at_start(flag) > 0  ? "%"
                  : with_braces.length_at_start(flag) > 0 ? "{}"
                                                          : "";
  }
  return characters;
}

// In a format string, every % starts a directive, even where protection is off or would see a percentage.
RichText message_runs(std::string_view text, const std::string& doubled) {
  static const Pattern percent(
      R"(%(?:\d+\$|\([^()]*\))?[-+ #0']*(?:\d+|\*(?:\d+\$)?)?(?:\.(?:\d+|\*(?:\d+\$)?)?)?(?:hh|ll|[hlLqjztI](?=[a-zA-Z]))?(?:<PRI\w+>|[!-~]))");
  static const Pattern braces(R"(\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\})");
  RichText runs;
  for (Inline& run : with_layout(as_text(text))) {
    std::size_t done = 0;
    for (std::optional<Span> found;
         !doubled.empty() && run.kind == Inline::Kind::text &&
         (found = (doubled.front() == '%' ? percent : braces).find(run.text, done));
         done = found->end) {
      append_text(runs, Span{done, found->begin}.of(run.text));
      runs.push_back({.kind = Inline::Kind::literal,
                      .text = std::string(found->of(run.text)),
                      .name = std::to_string(runs.size())});
    }
    run.text.erase(0, done);
    if (!run.text.empty()) runs.push_back(std::move(run));
  }
  return runs;
}

std::string message_text(const RichText& runs, const std::string& doubled) {
  std::string text;
  for (const Inline& run : runs) {
    for (const char byte : run.text)
      text.append(run.kind == Inline::Kind::text && doubled.find(byte) != std::string::npos ? 2 : 1, byte);
  }
  return text;
}

std::size_t count_literals(const RichText& runs) {
  return std::ranges::count(runs, Inline::Kind::literal, &Inline::kind);
}

// `stated_forms` is how many the header asks for, or 0.
void read_entry(Splicer& splicer, const data::PoEntry& entry, std::size_t stated_forms) {
  const std::string doubled = doubled_characters(entry);
  const std::size_t singular = splicer.add_passage(message_runs(entry.id, doubled), entry.id_begin);
  const std::size_t plural = entry.has_plural
                                 ? splicer.add_passage(message_runs(entry.plural_id, doubled), entry.id_begin)
                                 : singular;
  const std::string_view line_end = splicer.line_end();
  if (!entry.has_flag("fuzzy")) {
    const std::size_t at = entry.flags_begin > 0 ? entry.flags_begin : entry.begin;
    splicer.replace({at, at}, [flag = entry.flags_begin > 0 ? " fuzzy," : "#, fuzzy" + std::string(line_end)](
                                  const Translated&) { return flag; });
  }
  splicer.replace(
      {entry.translations.front().begin, entry.translations.back().end},
      [=, &splicer](const Translated& translated) {
        const std::size_t forms = !entry.has_plural ? 1
                                  : stated_forms > 0
                                      ? stated_forms
                                      : count_forms(plural_forms_of(translated.target_language));
        // Where the form for one also serves other numbers, it must show its number.
        const bool has_singular =
            forms == 2 || (forms > 2 && count_literals(translated.translations[singular]) ==
                                            count_literals(translated.translations[plural]));
        std::string written;
        for (std::size_t form = 0; form < forms; ++form) {
          if (form > 0) written += fmt::format("{}msgstr[{}] ", line_end, form);
          const data::PoString* old =
              form < entry.translations.size() && !entry.translations[form].text.empty()
                  ? &entry.translations[form]
                  : nullptr;
          const RichText& translation =
              translated.translations[has_singular && form == (forms == 6 ? 1 : 0) ? singular : plural];
          written += old != nullptr ? std::string(Span{old->begin, old->end}.of(splicer.text()))
                                    : po_string(message_text(translation, doubled), line_end);
        }
        return written;
      });
}

void set_field(std::string& header, const std::string& name, const std::string& value) {
  const std::size_t at = ('\n' + header).find('\n' + name + ':');
  if (at == std::string::npos) {
    header += fmt::format("{}{}: {}\n", header.empty() || header.ends_with('\n') ? "" : "\n", name, value);
  } else {
    header.replace(at, header.find('\n', at) - at, name + ": " + value);
  }
}

// Gives a template what gettext needs to use the translations.
void complete_header(Splicer& splicer, const std::vector<data::PoEntry>& entries, bool needs_forms) {
  const auto header = std::ranges::find_if(entries, &data::PoEntry::is_header);
  const bool has_header = header != entries.end();
  const data::PoString old = has_header ? header->translations.front() : data::PoString();
  const bool needs_language = data::po_header_field(entries, "Language").empty() &&
                              (!has_header || old.text.find("Language:") != std::string::npos);
  const bool needs_charset = old.text.find("charset=") == std::string::npos;
  if (!needs_forms && !needs_language && !needs_charset) return;

  splicer.replace({old.begin, old.end}, [=, &splicer](const Translated& translated) {
    std::string text = old.text;
    const std::string& language = translated.target_language;
    if (needs_language && !language.empty()) set_field(text, "Language", short_language_code(language));
    if (needs_charset) set_field(text, "Content-Type", "text/plain; charset=UTF-8");
    if (needs_forms && plural_forms_of(language).empty()) {
      throw Error(
          Diagnostic::error("language-needed",
                            "the catalogue has plurals, and does not say how many forms its language has")
              .at(splicer.file().name, "has no number in Plural-Forms")
              .fixed_by(language.empty()
                            ? "add --target-language, or make the catalogue with msginit --locale"
                            : "make the catalogue with msginit --locale, or fill in Plural-Forms"));
    }
    if (needs_forms) set_field(text, "Plural-Forms", plural_forms_of(language));
    const std::string written = po_string(text, splicer.line_end());
    return has_header ? written : fmt::format("msgid \"\"{0}msgstr {1}{0}{0}", splicer.line_end(), written);
  });
}

}  // namespace

void read_catalogue(Splicer& splicer) {
  const std::vector<data::PoEntry> entries = data::parse_po(splicer.file());
  const std::string_view language = data::po_header_field(entries, "Language");
  splicer.document().target_language = language.substr(0, language.find('@'));
  const std::size_t forms = count_forms(data::po_header_field(entries, "Plural-Forms"));
  const auto is_wanted = [](const data::PoEntry& entry) {
    const bool has_gap = std::ranges::any_of(entry.translations, &std::string::empty, &data::PoString::text);
    return has_gap && !entry.id.empty() && entry.id != "translator-credits";
  };
  if (std::ranges::none_of(entries, is_wanted)) return;
  complete_header(splicer, entries, forms == 0 && std::ranges::any_of(entries, &data::PoEntry::has_plural));
  for (const data::PoEntry& entry : entries | std::views::filter(is_wanted))
    read_entry(splicer, entry, forms);
}

}  // namespace verto::translate
