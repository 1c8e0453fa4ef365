#include "translate/documents/markdown_inlines.h"

#include <unicode/uchar.h>
#include <algorithm>
#include <cctype>
#include <utility>
#include "common/letter_case.h"
#include "common/sentence.h"
#include "common/text.h"
#include "translate/documents/html.h"
#include "translate/line_text.h"
#include "translate/markup/pattern.h"

namespace verto::translate {
namespace {

bool is_space_or_edge(std::int32_t character) {
  return character < 0 || u_isUWhiteSpace(character) != 0;
}
bool is_punctuation(std::int32_t character) {
  return character >= 0 && (U_GET_GC_MASK(character) & (U_GC_P_MASK | U_GC_S_MASK)) != 0;
}

// Escapes only what could be read as markup, so that the file stays readable.
std::string escape_inlines(std::string_view text, MarkdownLeaf leaf, const std::set<std::string>& labels) {
  static const Pattern reference("&#?\\w{1,40};");
  const auto is_word = [](std::int32_t character) { return character > 0 && u_isalnum(character) != 0; };
  bool has_link = std::ranges::count(text, '[') != std::ranges::count(text, ']') ||
                  text.find("](") != std::string_view::npos || text.find("]:") != std::string_view::npos ||
                  text.ends_with(']');
  for (std::size_t at = 0; !has_link && (at = text.find('[', at)) != std::string_view::npos; ++at)
    has_link = labels.contains(link_label(text.substr(at + 1, text.find(']', at) - at - 1)));

  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    const std::int32_t before = last_code_point(text.substr(0, at));
    const std::int32_t after = first_code_point(text.substr(at + 1));
    const bool is_spaced = before == ' ' && after == ' ';
    const bool is_special =
        byte == '`' || (byte == '*' && !is_spaced) ||
        (byte == '_' && !is_spaced && !(is_word(before) && is_word(after))) ||
        (byte == '\\' && !is_word(after) && after != ' ') || ((byte == '[' || byte == ']') && has_link) ||
        (byte == '<' && after != ' ' && u_isdigit(after) == 0) ||
        (byte == '&' && reference.length_at_start(text.substr(at)) > 0) ||
        (byte == '~' && std::ranges::count(text, '~') > 1) || (byte == '|' && leaf == MarkdownLeaf::cell) ||
        (byte == '#' && after < 0 && before == ' ' && leaf == MarkdownLeaf::heading);
    if (is_special) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

// No line of a paragraph may begin another block.
std::string escape_line_starts(std::string text) {
  static const Pattern start(
      R"((?:^|(?<=\n)[ \t>]{0,80}+)(?:\d{1,9}[.)](?= |$)|#(?=#{0,5}(?: |$))|[-+](?= |$)|[-=](?=[-= ]*$))|^>)");
  for (std::optional<Span> found; (found = start.find(text, found ? found->end + 1 : 0));)
    text.insert(found->end - 1, "\\");
  return text;
}

// Next to a word, * counts as emphasis only if a word is on its inner side too. Punctuation there moves
// outside.
RichText with_sound_emphasis(RichText runs) {
  const auto is_emphasis = [](const Inline& run) {
    return run.is_markup() && run.name.empty() &&
           (run.kind == Inline::Kind::open || run.kind == Inline::Kind::close);
  };
  for (auto first = runs.begin(); (first = std::find_if(first, runs.end(), is_emphasis)) != runs.end();) {
    const auto last = std::find_if_not(first, runs.end(), is_emphasis);
    const bool closes = first->kind == Inline::Kind::close;
    const auto marks = std::exchange(first, last);
    if (marks == runs.begin() || last == runs.end()) continue;
    std::string& before = (marks - 1)->text;
    std::string& after = last->text;
    const std::int32_t outer = closes ? first_code_point(after) : last_code_point(before);
    const std::string_view inner = closes ? before : after;
    if (is_space_or_edge(outer) || is_punctuation(outer)) continue;
    if (!inner.empty() && !is_punctuation(closes ? last_code_point(inner) : first_code_point(inner)))
      continue;
    const std::string moved(inner.empty() ? " "
                            : closes      ? characters_of(inner).back()
                                          : characters_of(inner).front());
    if (!inner.empty())
      (closes ? before : after).erase(closes ? inner.size() - moved.size() : 0, moved.size());
    (closes ? after : before).insert(closes ? 0 : before.size(), moved);
  }
  return runs;
}

class InlineReader {
 public:
  InlineReader(Splicer& splicer, std::span<const Span> lines, MarkdownLeaf leaf, const LinkLabels& labels)
      : splicer_(splicer),
        text_(splicer.text().substr(0, lines.back().end)),
        lines_(lines),
        leaf_(leaf),
        labels_(labels) {}

  void read() {
    const std::size_t begin = lines_.front().begin;
    for (std::size_t at = begin; at < text_.size();) {
      while (lines_.size() > 1 && lines_[1].begin <= at) lines_ = lines_.subspan(1);
      at = at >= lines_.front().end ? read_line_end(at) : read_next(at);
    }
    translate({begin, text_.size()}, std::move(runs_), leaf_);
  }

 private:
  using Kind = Inline::Kind;

  // A bracket, or one character of emphasis, that is text unless its partner comes.
  struct Opener {
    char character = 0;
    std::size_t run = 0;
    std::size_t offset = 0;
  };

  void translate(Span range, RichText runs, MarkdownLeaf leaf) {
    RichText joined;
    for (Inline& run : runs) {
      if (run.kind == Kind::text) {
        append_text(joined, run.text);
      } else {
        joined.push_back(std::move(run));
      }
    }
    splicer_.translate(
        range, std::move(joined),
        [&splicer = splicer_, leaf, labels = labels_](const RichText& translation,
                                                      const Translated& translated) {
          std::string written = splicer.write(
              with_sound_emphasis(translation),
              [&](std::string_view text) { return escape_inlines(text, leaf, *labels); }, translated);
          return leaf == MarkdownLeaf::paragraph ? escape_line_starts(std::move(written)) : written;
        });
  }

  std::size_t add(Kind kind, Span span) {
    runs_.push_back(splicer_.markup(kind, span));
    return span.end;
  }

  std::size_t add_text(std::size_t begin, std::size_t end) {
    runs_.push_back({.text = std::string(Span{begin, end}.of(text_))});
    return end;
  }

  std::size_t read_line_end(std::size_t at) {
    if (text_.substr(at).starts_with("  ") || text_[at] == '\\')
      return add(Kind::line_break, {at, lines_[1].begin});
    runs_.push_back({.text = " "});
    return lines_[1].begin;
  }

  std::size_t read_next(std::size_t at) {
    static const Pattern address(
        R"(<[A-Za-z][\w+.-]{1,31}:[^\s<>]{0,2000}>|<[\w.+-]{1,64}@[\w.-]{1,255}>|(?:https?://|www\.)[^\s<\]]{1,2000}(?<![.,;:!?*_~)'"]))");
    static const Pattern footnote(R"(\[\^[^\]\s]{1,100}\])");
    const std::string_view rest = text_.substr(at);
    const char first = rest.front();
    if (first == '\\' && at + 1 == lines_.front().end && lines_.size() > 1) return read_line_end(at);
    if (first == '\\' && rest.size() > 1 && std::ispunct(static_cast<unsigned char>(rest[1])) != 0)
      return add_text(at + 1, at + 2);
    if (first == '`') return read_code(at);
    if (first == '*' || first == '_' || first == '~') return read_emphasis(at);
    if (first == ']') return read_link_end(at);
    if (first == '<' || rest.starts_with("http") || rest.starts_with("www.")) {
      if (const std::size_t length = address.length_at_start(rest); length > 0)
        return add(Kind::literal, {at, at + length});
    }
    if (const std::optional<Tag> tag = first == '<' ? tag_at(text_, at) : std::nullopt) {
      const HtmlMarkup markup = read_html_tag(splicer_, *tag, text_.size());
      runs_.push_back(markup.run
                          ? *markup.run
                          : splicer_.markup(html_role(tag->name) == HtmlRole::block ? Kind::wall : Kind::gap,
                                            {at, markup.end}));
      return markup.end;
    }
    if (first == '[') {
      if (const std::size_t length = footnote.length_at_start(rest); length > 0)
        return add(Kind::mark, {at, at + length});
      open('[', at);
      return add_text(at, at + 1);
    }
    if (first == '&' || first == '{') runs_.emplace_back();
    if (const std::size_t length = read_html_special(splicer_, {at, text_.size()}, runs_); length > 0)
      return at + length;
    // Whole words, but for the "!" that may start an image.
    const auto is_plain = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte >= 0x80; };
    return add_text(at, is_plain(first)
                            ? std::find_if_not(text_.begin() + at, text_.end(), is_plain) - text_.begin()
                            : at + 1);
  }

  void open(char character, std::size_t at) {
    if (openers_.size() == max_nesting) openers_.erase(openers_.begin());
    openers_.push_back({character, runs_.size(), at});
  }

  [[nodiscard]] std::size_t end_of_run(std::size_t at) const {
    return std::min(text_.find_first_not_of(text_[at], at), text_.size());
  }

  std::size_t read_code(std::size_t at) {
    const std::size_t end = end_of_run(at);
    for (std::size_t close = end; (close = text_.find('`', close)) != std::string_view::npos;
         close = end_of_run(close)) {
      if (end_of_run(close) - close == end - at) return add(Kind::literal, {at, end_of_run(close)});
    }
    return add_text(at, end);
  }

  // Each character is a tag of its own, so that ** is two pairs around the same words.
  std::size_t read_emphasis(std::size_t at) {
    const char character = text_[at];
    const std::size_t end = end_of_run(at);
    const std::int32_t before = at == lines_.front().begin ? -1 : last_code_point(text_.substr(0, at));
    const std::int32_t after = first_code_point(text_.substr(end));
    const auto flanks = [](std::int32_t inner, std::int32_t outer) {
      return !is_space_or_edge(inner) &&
             (!is_punctuation(inner) || is_space_or_edge(outer) || is_punctuation(outer));
    };
    const bool is_within_word = character == '_' && flanks(after, before) && flanks(before, after) &&
                                !is_punctuation(before) && !is_punctuation(after);
    if (is_within_word || (character == '~' && end - at != 2)) return add_text(at, end);

    for (; at < end && flanks(before, after); ++at) {
      const auto opener = std::find_if(openers_.rbegin(), openers_.rend(),
                                       [&](const Opener& one) { return one.character == character; });
      if (opener == openers_.rend()) break;
      runs_[opener->run] = splicer_.markup(Kind::open, {opener->offset, opener->offset + 1});
      add(Kind::close, {at, at + 1});
      openers_.erase(opener.base() - 1, openers_.end());
    }
    for (; at < end; add_text(at, at + 1), ++at) {
      if (flanks(after, before)) open(character, at);
    }
    return end;
  }

  std::size_t read_link_end(std::size_t at) {
    static const Pattern destination(
        R"(\]\(\s*+(?:<[^<>\n]*+>|(?:\\.|[^\s()]|\([^\s()]*+\)){0,4000}+)(?:\s++(?:"(?:\\.|[^"]){0,1000}+"|'[^']*+'))?\s*+\)|\]\(data:[^\s()]*+\))");
    static const Pattern reference(R"(\]\[[^\[\]]{0,999}\])");
    const auto found = std::find_if(openers_.rbegin(), openers_.rend(),
                                    [](const Opener& one) { return one.character == '['; });
    if (found == openers_.rend()) return add_text(at, at + 1);
    const Opener opener = *found;
    const std::string_view rest = text_.substr(at);
    const std::string own_label(Span{opener.offset + 1, at}.of(text_).substr(0, 1000));

    std::size_t length = destination.length_at_start(rest);
    bool is_own_label = false;
    if (length == 0) {
      length = std::max<std::size_t>(reference.length_at_start(rest), 1);
      is_own_label = length <= 3;
      if (!labels_->contains(link_label(is_own_label ? own_label : rest.substr(2, length - 3)))) {
        openers_.erase(found.base() - 1);
        return add_text(at, at + 1);
      }
    }
    openers_.erase(found.base() - 1, openers_.end());

    // An image's description is no part of the sentence.
    if (opener.run > 0 && runs_[opener.run - 1].text == "!" &&
        !text_.substr(0, opener.offset).ends_with("\\!")) {
      const RichText description(runs_.begin() + static_cast<std::ptrdiff_t>(opener.run) + 1, runs_.end());
      if (!is_own_label) translate({opener.offset + 1, at}, description, MarkdownLeaf::cell);
      runs_.resize(opener.run - 1);
      return add(Kind::gap, {opener.offset - 1, at + length});
    }
    runs_[opener.run] = splicer_.markup(Kind::open, {opener.offset, opener.offset + 1}, "link");
    // A translation would no longer be the label, so that is written out.
    runs_.push_back(is_own_label
                        ? splicer_.markup(Kind::close, {at, at + 1}, "link", "", "[" + own_label + "]")
                        : splicer_.markup(Kind::close, {at, at + length}, "link"));
    return at + length;
  }

  Splicer& splicer_;
  std::string_view text_;
  std::span<const Span> lines_;  // from the current one on
  MarkdownLeaf leaf_;
  const LinkLabels& labels_;
  RichText runs_;
  std::vector<Opener> openers_;
};

}  // namespace

std::string link_label(std::string_view written) {
  std::string label = lower_case(written);
  make_one_line(label);
  return label;
}

void read_markdown_inlines(Splicer& splicer, std::span<const Span> lines, MarkdownLeaf leaf,
                           const LinkLabels& labels) {
  InlineReader(splicer, lines, leaf, labels).read();
}

}  // namespace verto::translate
