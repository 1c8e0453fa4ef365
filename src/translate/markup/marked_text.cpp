#include "translate/markup/marked_text.h"

#include <unicode/uchar.h>
#include <algorithm>
#include <cctype>
#include "common/text.h"
#include "translate/line_text.h"

namespace verto::translate {
namespace {

// Scripts without case attach particles and neighbours to any word.
bool is_part_of_word(std::int32_t character) {
  return character > 0 && (u_isdigit(character) != 0 || u_hasBinaryProperty(character, UCHAR_CASED) != 0);
}

// The text that comes next, past any tags. Another literal counts as none.
std::string_view text_after(std::span<const Inline> runs) {
  const auto next = std::ranges::find_if(runs, [](const Inline& run) {
    return run.kind != Inline::Kind::open && run.kind != Inline::Kind::close &&
           run.kind != Inline::Kind::mark;
  });
  return next != runs.end() && next->kind == Inline::Kind::text ? std::string_view(next->text)
                                                                : std::string_view();
}

// How many runs go with the first: its own parts and, for a literal, those that make one word with it, as in
// "%s:%d".
std::size_t joined_runs(std::span<const Inline> runs) {
  const auto is_literal = [&](std::size_t index) {
    return runs.front().kind == Inline::Kind::literal && index < runs.size() &&
           runs[index].kind == Inline::Kind::literal;
  };
  const auto is_link = [](const Inline& run) {
    return run.kind == Inline::Kind::text && run.text.size() <= 2 &&
           std::ranges::all_of(run.text, [](unsigned char byte) { return std::ispunct(byte) != 0; });
  };
  std::size_t count = 1;
  while (count < runs.size() &&
         (runs[count].continues || is_literal(count) || (is_literal(count + 1) && is_link(runs[count]))))
    ++count;
  return count;
}

// As in "m<sup>2</sup>", or the number of a footnote, which would make another word of the one before.
bool is_index(std::string_view before, std::span<const Inline> runs) {
  return runs.size() >= 3 && runs[0].kind == Inline::Kind::open && runs[1].kind == Inline::Kind::text &&
         runs[2].kind == Inline::Kind::close && !before.empty() && !before.ends_with(' ') &&
         !before.ends_with('(') && runs[1].text.size() <= 3 &&
         runs[1].text.find_first_not_of("0123456789*") == std::string::npos &&
         !is_part_of_word(
             first_code_point(text_after(runs.subspan(3, std::min(runs.size() - 3, max_nesting)))));
}

// An empty tag before a sentence is a bullet or an anchor, where a placeholder would be its subject.
bool stands_before_sentence(const Inline& literal, std::string_view before, std::string_view after) {
  if (!literal.is_markup() && !literal.text.ends_with("/>")) return false;
  const std::int32_t last = last_code_point(before.substr(0, before.find_last_not_of(' ') + 1));
  return !is_part_of_word(last) &&
         u_isupper(first_code_point(after.substr(std::min(after.find_first_not_of(' '), after.size())))) != 0;
}

void add_mark(MarkedText& marked, RichText content, bool parts_words, std::string_view after) {
  std::string& text = marked.text;
  const bool can_drop_space =
      text.ends_with(' ') && (marked.codes.empty() || marked.codes.back().offset < text.size());
  if (can_drop_space && after.find_first_of(" .,;:!?)") == 0) {
    text.pop_back();
    content.insert(content.begin(), {.text = " "});
  }
  const std::size_t offset = text.size();
  const bool is_spaced = text.empty() || text.ends_with(' ') || needs_no_space(last_code_point(text));
  if (parts_words && !is_spaced && after.find_first_of(" .,;:!?)") != 0) {
    content.back().takes_space = true;
    text += ' ';
  }
  marked.codes.push_back({Code::Role::mark, offset, std::move(content)});
}

}  // namespace

MarkedText set_codes_aside(std::span<const Inline> runs) {
  MarkedText marked;
  while (!runs.empty()) {
    const Inline& run = runs.front();
    const bool is_one_mark = is_index(marked.text, runs);
    const std::span<const Inline> taken = runs.first(is_one_mark ? 3 : joined_runs(runs));
    runs = runs.subspan(taken.size());
    if (run.kind == Inline::Kind::text) {
      marked.text += run.text;
      continue;
    }
    RichText content(taken.begin(), taken.end());
    if (!is_one_mark && (run.kind == Inline::Kind::open || run.kind == Inline::Kind::close)) {
      marked.codes.push_back({run.kind == Inline::Kind::open ? Code::Role::open : Code::Role::close,
                              marked.text.size(), std::move(content)});
      continue;
    }
    const std::string_view after = text_after(runs.first(std::min(runs.size(), max_nesting)));
    const bool starts_word = is_part_of_word(first_code_point(after));
    if (run.kind == Inline::Kind::literal && !is_part_of_word(last_code_point(marked.text)) && !starts_word &&
        !stands_before_sentence(run, marked.text, after)) {
      marked.codes.push_back({Code::Role::object, marked.text.size(), std::move(content)});
      marked.text += object_character;
    } else {
      const bool opens = marked.text.ends_with('(') || marked.text.ends_with('"');
      add_mark(marked, std::move(content),
               (run.kind == Inline::Kind::gap && !runs.empty()) ||
                   (run.kind == Inline::Kind::literal && starts_word && !opens),
               after);
    }
  }
  return marked;
}

RichText with_codes(const MarkedText& marked) {
  RichText runs;
  std::size_t done = 0;
  for (const Code& code : marked.codes) {
    append_text(runs, Span{done, code.offset}.of(marked.text));
    runs.insert(runs.end(), code.content.begin(), code.content.end());
    done = code.offset + (code.role == Code::Role::object ? object_character.size() : 0);
  }
  append_text(runs, std::string_view(marked.text).substr(done));
  return runs;
}

MarkedText normalized(MarkedText marked, tokenizer::Normalization form) {
  std::string storage;
  if (marked.codes.empty())
    return {std::string(tokenizer::normalize(marked.text, Side::source, form, storage))};
  std::string text;
  std::size_t done = 0;
  const auto add_until = [&](std::size_t end) {
    // The bars keep the spaces at either end.
    const std::string framed = '|' + marked.text.substr(done, end - done) + '|';
    const std::string_view part = tokenizer::normalize(framed, Side::source, form, storage);
    text += part.substr(1, part.size() - 2);
    done = end;
  };
  for (Code& code : marked.codes) {
    add_until(code.offset);
    code.offset = text.size();
  }
  add_until(marked.text.size());
  return {std::move(text), std::move(marked.codes)};
}

std::size_t significant_before(const MarkedText& marked, std::size_t offset) {
  std::size_t count = count_significant(std::string_view(marked.text).substr(0, offset));
  for (const Code& code : marked.codes) {
    if (code.offset >= offset) break;
    for (const Inline& run : code.content) count += count_significant(run.text);
    count -= code.role == Code::Role::object ? 1 : 0;
  }
  return count;
}

MarkedText MarkedCutter::take_until(std::size_t end) {
  MarkedText part{whole_.text.substr(position_, end - position_)};
  for (; has_code_by(end); ++next_) {
    Code& code = whole_.codes[next_];
    const bool leads = code.role == Code::Role::open || code.role == Code::Role::object;
    if (code.offset == end && leads && end < whole_.text.size()) break;
    objects_ += code.role == Code::Role::object ? 1 : 0;
    part.codes.push_back({code.role, code.offset - position_, std::move(code.content)});
  }
  position_ = end;
  return part;
}

}  // namespace verto::translate
