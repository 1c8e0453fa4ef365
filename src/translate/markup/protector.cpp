#include "translate/markup/protector.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <algorithm>
#include <cctype>
#include <ranges>
#include <set>
#include "common/io/markup.h"
#include "common/letter_case.h"
#include "common/text.h"
#include "translate/line_text.h"
#include "translate/markup/tags.h"

namespace verto::translate {
namespace {

using Kind = Inline::Kind;

// Stands for all that is not text while a passage is searched, so that a placeholder may hold markup.
constexpr std::string_view other_run = "\uFFFF";

// Every repeat is bounded or possessive, so that the time is linear in a line's length.
const Pattern& built_in_pattern() {
  static const Pattern pattern = [] {
    const std::string star = R"(\*(?:\d{1,2}\$)?)";
    const std::string printf_directive =
        R"(%(?:\d{1,2}\$|\([\w.]{1,64}\))?(?:[-+#0']{0,4}(?:\d{1,4}|)" + star +
        R"()|[+#'])?(?:\.(?:\d{1,4}|)" + star +
        R"())?(?:(?:hh|ll|[hlLqjzt])(?=[diouxXeEfgG]))?(?:[a-zA-Z@]|<PRI\w{1,12}>))";
    const std::string in_address = R"([^\s<>"`()\[\]«»\u2018-\u201F\u3000-\uFFFF])";
    std::string all = R"((?i:(?<![a-z])(?:[a-z][a-z0-9+]{1,15}://|www\.|mailto:))(?:)" + in_address +
                      R"(|\()" + in_address + R"({0,200}\)){1,4000}(?<![.,;:!?']))";
    for (
        const std::string& other : std::vector<std::string>{
            R"((?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]{1,64}+@[A-Za-z0-9-]{1,63}+(?:\.[A-Za-z0-9-]{1,63}+){1,8}+)",
            R"((?<![\w.@/-])(?:[A-Za-z0-9-]{2,63}+\.){1,8}(?:com|org|net|edu|gov|info|io|eu|de|uk)(?![\w-]|\.\w)(?:/[\w/.%?=&#~-]{0,2000}(?<![.?]))?)",
            R"(\x1b\[[0-9;]{0,30}m)", R"(``[^`]{1,500}+``|`[^`\s][^`]{0,500}+(?<!\s)`)",
            R"([%$#]\{[^{}]{0,200}+\}|\$\([^()]{1,200}+\))",
            R"(%%|(?<!\d)%[A-Z][A-Z_0-9]{1,64}+(?:%(?!\w))?)",
            // In "5%ige" the sign belongs to the number.
            fmt::format(R"((?<!\d){0}|{0}(?!\p{{L}}))", printf_directive), R"(%L?\d{1,2}(?!\d))",
            // Neither "US$" nor "$5 million" is a variable.
            R"((?<![A-Z])\$(?:[A-Za-z_][A-Za-z0-9_]{0,64}+\$?|[@#?]|\d(?![.,]?\d|\w|[ -](?:[mb]|tr)illion)))",
            R"((?<![\w-])--[a-z][\w-]{0,64}+(?:=[\w-]{1,64}+)?|(?<![^\s(\[])-[A-Za-z](?=[,)\]]))",
            R"((?<![\w/<.])(?:~|\.{1,2})?(?:/[\w.+-]{1,255}+){2,32}/?(?<!\.)|\b[A-Z]:\\[^\s<>"]{0,255}(?<![.,;:!?)']))"})
      all += "|" + other;
    return Pattern(all);
  }();
  return pattern;
}

// Most lines have nothing for the pattern, and this is far quicker.
bool may_match_built_in(std::string_view text) {
  const auto starts_one = [](unsigned char first, unsigned char second) {
    return (first == '.' && std::isalpha(second) != 0) ||
           (second == '-' && (first == ' ' || first == '(' || first == '['));
  };
  return text.starts_with('-') || text.find_first_of("%$#@`/\\\x1b") != std::string_view::npos ||
         std::ranges::adjacent_find(text, starts_one) != text.end();
}

// The length of the emoji, with its modifiers and all that is joined to it, that the text starts with.
std::size_t emoji_length(std::string_view text) {
  std::size_t length = 0;
  for (std::size_t end = 0; end < text.size(); length = end) {
    const std::int32_t character = next_code_point(text, end);
    const bool is_drawn = text.substr(end).starts_with("\uFE0F") || text.substr(end).starts_with("\u20E3");
    const bool starts = u_hasBinaryProperty(character, UCHAR_EMOJI) != 0 && (is_drawn || character >= 0x231A);
    const bool continues =
        length > 0 && character >= 0x80 && u_hasBinaryProperty(character, UCHAR_EMOJI_COMPONENT) != 0;
    if (!starts && !continues) break;
  }
  return length;
}

// The length of the balanced braces that the text starts with, or 0.
std::size_t braces_length(std::string_view text, std::size_t longest) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < std::min(text.size(), longest); ++at) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && --depth == 0) return at + 1;
  }
  return 0;
}

class ProtectionScan {
 public:
  ProtectionScan(std::span<const Pattern> patterns, const CanSpell& can_spell, std::span<const Inline> others,
                 RichText& runs)
      : patterns_(patterns), can_spell_(can_spell), others_(others), runs_(runs) {}

  // `depth` counts the choices of ICU MessageFormat around the text.
  void scan(std::string_view text, int depth = 0, bool is_in_plural = false) {
    std::vector<std::pair<const Pattern*, std::optional<Span>>> next;
    for (const Pattern& pattern : patterns_) next.emplace_back(&pattern, pattern.find(text));
    if (may_match_built_in(text)) next.emplace_back(&built_in_pattern(), built_in_pattern().find(text));

    for (std::size_t at = 0; at < text.size();) {
      std::size_t length = 0;
      for (auto& [pattern, match] : next) {
        if (match && match->begin < at) match = pattern->find(text, at);
        if (length == 0 && match && match->begin == at && !text.substr(at).starts_with(other_run))
          length = add(Kind::literal, match->of(text));
      }
      if (length == 0)
        length = is_in_plural && text[at] == '#' ? add(Kind::literal, "#")
                                                 : take_start(text.substr(at), depth, is_in_plural);
      at += length;
    }
  }

 private:
  std::size_t add(Kind kind, std::string_view text, std::string name = {}) {
    std::vector<std::string_view> parts;
    for (const auto part : std::views::split(text, other_run)) parts.emplace_back(part.begin(), part.end());
    const std::span<const Inline> inner = others_.first(parts.size() - 1);
    others_ = others_.subspan(inner.size());
    // Half of a pair of tags must stay free to meet its partner.
    int depth = 0;
    const bool is_whole =
        std::ranges::all_of(
            inner,
            [&](const Inline& run) {
              return (depth += run.kind == Kind::open ? 1 : run.kind == Kind::close ? -1 : 0) >= 0;
            }) &&
        depth == 0;

    Inline& run = runs_.emplace_back(Inline{.kind = is_whole || kind == Kind::wall ? kind : Kind::mark,
                                            .text = std::string(parts.front()),
                                            .name = std::move(name)});
    if (is_unnumbered(run)) run.name = std::to_string(runs_.size());
    for (std::size_t index = 0; index < inner.size(); ++index) {
      Inline& other = runs_.emplace_back(inner[index]);
      if (is_whole && other.kind != Kind::literal) other.kind = Kind::mark;
      other.continues = is_whole;
      runs_.push_back({.kind = Kind::mark, .text = std::string(parts[index + 1]), .continues = is_whole});
    }
    return text.size();
  }

  // Each of these returns how much of the text it took, which for the first is never nothing.
  std::size_t take_start(std::string_view text, int depth, bool is_in_plural) {
    if (text.starts_with(other_run)) {
      runs_.push_back(others_.front());
      others_ = others_.subspan(1);
      return other_run.size();
    }
    const auto first = static_cast<unsigned char>(text.front());
    std::size_t length = first == '<'   ? take_tag(text)
                         : first == '&' ? take_reference(text)
                         : first == '{' ? take_braces(text, depth, is_in_plural)
                                        : 0;
    if (length > 0) return length;
    if (text.starts_with("\\n") || text.starts_with("\\t") || text.starts_with("\\r"))
      return add(text[1] == 't' ? Kind::wall : Kind::line_break, text.substr(0, 2));
    if (first >= 0x80 || (text.size() > 1 && static_cast<unsigned char>(text[1]) >= 0xE2)) {
      if (const std::size_t emoji = emoji_length(text); emoji > 0)
        return add(Kind::gap, text.substr(0, emoji));
    }
    next_code_point(text, length);
    if (is_lost(text.substr(0, length))) return add(Kind::literal, text.substr(0, length));
    append_text(runs_, text.substr(0, length));
    return length;
  }

  [[nodiscard]] bool is_lost(std::string_view character) const {
    const std::int32_t code = first_code_point(character);
    if (code < 0x80 && (std::isalnum(code) != 0 || code == ' ' || code == '.' || code == ',')) return false;
    const bool is_sign = code < 0x80
                             ? std::ispunct(code) != 0
                             : (U_GET_GC_MASK(code) & (U_GC_S_MASK | U_GC_NO_MASK | U_GC_CO_MASK)) != 0;
    return code == 0xFFFC || (is_sign && code != 0xFFFD && can_spell_ && !can_spell_(character));
  }

  std::size_t take_tag(std::string_view text) {
    constexpr std::size_t longest_stretch = 2000;
    const std::string_view near = text.substr(0, longest_stretch);
    const std::optional<Tag> tag = tag_at(text.starts_with("<!") || text.starts_with("<?") ? near : text, 0);
    if (!tag) return 0;
    // With the names of XLIFF's and TMX's codes.
    static const std::set<std::string> marks{"bx", "ex", "sc", "ec", "sm", "bpt", "ept", "it"};
    const std::string name = lower_case(tag->name);
    const HtmlRole role = html_role(name);
    const bool is_mark = name.empty() || role == HtmlRole::object || marks.contains(name);
    const std::string_view written = tag->span.of(text);
    if (tag->kind == Tag::Kind::open &&
        (role == HtmlRole::code || name == "ph" || marks.contains(name) || forbids_translation(text, *tag))) {
      if (const auto close = closing_tag(near, *tag))
        return add(is_mark ? Kind::mark : Kind::literal, text.substr(0, close->span.end));
    }
    if (role == HtmlRole::block) return add(Kind::wall, written);
    if (role == HtmlRole::line_break) return add(Kind::line_break, written);
    if (is_mark) return add(Kind::mark, written);
    if (tag->kind == Tag::Kind::close) return add(Kind::close, written, name);
    // An open that nothing closes is a name for something, as in "cp <source> <target>".
    const bool encloses =
        tag->kind == Tag::Kind::open &&
        (role == HtmlRole::phrase || near.find("</" + std::string(tag->name)) != std::string_view::npos ||
         written.find('=') != std::string_view::npos);
    return add(encloses ? Kind::open : Kind::literal, written, name);
  }

  std::size_t take_reference(std::string_view text) {
    static const Pattern reference("&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9.]{1,40});");
    const std::string_view written = text.substr(0, reference.length_at_start(text));
    if (written.empty()) return 0;
    std::string character = decode_references(written);
    if (characters_of(character).size() != 1 || is_lost(character)) return add(Kind::literal, written);
    if (!is_significant(first_code_point(character)) || emoji_length(character) > 0)
      return add(is_blank(character) ? Kind::gap : Kind::mark, written);
    runs_.push_back({.text = std::move(character), .written = std::string(written)});
    return written.size();
  }

  // Of "{n, plural, one {# file} other {# files}}", the messages within are text.
  std::size_t take_braces(std::string_view text, int depth, bool is_in_plural) {
    static const Pattern choice(R"(\{\s{0,9}\w{1,64}\s{0,9},\s{0,9}(?:plural|selectordinal|select)\s{0,9},)");
    constexpr int deepest = 8;
    const std::size_t head = depth < deepest ? choice.length_at_start(text) : 0;
    text = text.substr(0, braces_length(text, head > 0 ? 8000 : 200));
    if (text.empty()) return 0;
    if (head == 0) return add(Kind::literal, text);

    const std::string_view opening = text.substr(0, head);
    is_in_plural = is_in_plural || opening.find("plural") != std::string_view::npos ||
                   opening.find("selectordinal") != std::string_view::npos;
    std::size_t done = 0;
    for (std::size_t open = 0; (open = text.find('{', done + 1)) != std::string_view::npos;) {
      add(Kind::wall, text.substr(done, open + 1 - done));
      done = open + braces_length(text.substr(open), text.size()) - 1;
      scan(text.substr(open + 1, done - open - 1), depth + 1, is_in_plural);
    }
    add(Kind::wall, text.substr(done));
    return text.size();
  }

  std::span<const Pattern> patterns_;
  const CanSpell& can_spell_;
  std::span<const Inline> others_;  // that are still to come
  RichText& runs_;
};

}  // namespace

Protector::Protector(std::span<const std::string> expressions) {
  for (const std::string& expression : expressions) patterns_.emplace_back(expression, "--protect");
}

RichText Protector::protect(const RichText& runs, const CanSpell& can_spell) const {
  std::string text;
  RichText others;
  for (const Inline& run : runs) {
    const std::size_t start = text.size();
    text += run.kind == Kind::text ? run.text : other_run;
    if (run.kind != Kind::text) others.push_back(run);
    for (std::size_t at = start;
         run.kind == Kind::text && (at = text.find(other_run, at)) != std::string::npos;)
      text.replace(at, other_run.size(), "\uFFFD");
  }
  RichText found;
  ProtectionScan(patterns_, can_spell, others, found).scan(text);
  return found;
}

bool is_unnumbered(const Inline& run) {
  const std::string& text = run.text;
  if (run.kind != Kind::literal || text.size() < 2) return false;
  if (text.front() == '{') return text[1] == '}' || text[1] == ':' || text[1] == '!';
  // Neither %1 nor %NAME is one.
  const bool is_name =
      text.size() > 2 && text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_", 1) == std::string::npos;
  return text.front() == '%' && text.find_first_of("$({%", 1) == std::string::npos && !is_name &&
         std::isdigit(static_cast<unsigned char>(text.back())) == 0;
}

}  // namespace verto::translate
