#include "translate/markup/rich_text.h"

#include <unicode/uchar.h>
#include <algorithm>
#include <ranges>
#include "common/sentence.h"
#include "common/text.h"
#include "translate/line_text.h"

namespace verto::translate {

void append_text(RichText& runs, std::string_view text) {
  if (text.empty()) return;
  if (runs.empty() || runs.back().kind != Inline::Kind::text || !runs.back().written.empty() ||
      runs.back().origin.size() > 0)
    runs.emplace_back();
  runs.back().text += text;
}

std::string spelling_of(const RichText& runs) {
  std::string text;
  for (const Inline& run : runs) text += run.spelling();
  return text;
}

void settle_kinds(RichText& runs) {
  std::string_view next_text;
  for (Inline& run : std::views::reverse(runs)) {
    if (run.kind == Inline::Kind::line_break)
      run.kind = u_islower(first_code_point(next_text)) != 0 ? Inline::Kind::gap : Inline::Kind::wall;
    if (run.kind == Inline::Kind::wall || run.kind == Inline::Kind::literal) next_text = {};
    if (run.kind == Inline::Kind::text && !is_blank(run.text)) next_text = trim_sentence(run.text);
  }

  std::vector<Inline*> open;
  const auto leave = [&](std::size_t count) {
    for (; open.size() > count; open.pop_back()) open.back()->kind = Inline::Kind::mark;
  };
  for (Inline& run : runs) {
    if (run.kind == Inline::Kind::open) {
      open.push_back(&run);
      leave(max_nesting);
    }
    if (run.kind != Inline::Kind::close) continue;
    const auto is_partner = [&](const Inline* other) {
      return other->is_markup() == run.is_markup() && other->name == run.name;
    };
    const auto found = std::find_if(open.rbegin(), open.rend(), [&](const Inline* other) {
      return is_partner(other) || (other->is_markup() && !run.is_markup());
    });
    if (found == open.rend() || !is_partner(*found)) {
      run.kind = Inline::Kind::mark;
      continue;
    }
    leave(open.rend() - found);
    open.pop_back();
  }
  leave(0);
}

RichText with_layout(std::string_view text) {
  const auto is_layout = [](unsigned char byte) { return byte <= ' ' && byte != '\x1b'; };
  RichText runs;
  for (std::string_view before; !text.empty();) {
    const std::string_view word(text.begin(), std::ranges::find_if(text, is_layout));
    text.remove_prefix(word.size());
    const std::string_view space(text.begin(), std::ranges::find_if_not(text, is_layout));
    text.remove_prefix(space.size());
    append_text(runs, word);
    if (!word.empty()) before = word;
    const bool ends_sentence = u_hasBinaryProperty(last_code_point(before), UCHAR_S_TERM) != 0;
    if (space.empty() || space == " " || (space == "  " && ends_sentence)) {
      append_text(runs, space);
      continue;
    }
    const bool wraps =
        std::ranges::count(space, '\n') == 1 && !before.empty() && !ends_sentence && !before.ends_with(':');
    runs.push_back({wraps ? Inline::Kind::line_break : Inline::Kind::wall, std::string(space)});
  }
  return runs;
}

bool is_significant(std::int32_t character) {
  if (character < 0x80) return character > ' ' && character != 0x7F;
  return u_isgraph(character) != 0 && (U_GET_GC_MASK(character) & U_GC_M_MASK) == 0 &&
         u_hasBinaryProperty(character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) == 0;
}

std::size_t count_significant(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t position = 0; position < text.size();)
    count += is_significant(next_code_point(text, position)) ? 1 : 0;
  return count;
}

std::vector<Span> significant_places(const RichText& runs) {
  std::vector<Span> places;
  std::size_t place = 0;
  for (const Inline& run : runs) {
    if (!run.written.empty()) {
      places.insert(places.end(), count_significant(run.text), {place, place + run.written.size()});
      place += run.written.size();
      continue;
    }
    for (std::size_t position = 0; position < run.spelling().size(); ++place) {
      const std::int32_t character = next_code_point(run.spelling(), position);
      if (is_significant(character)) places.push_back({place, place + 1});
      if (!places.empty() && (U_GET_GC_MASK(character) & U_GC_M_MASK) != 0) places.back().end = place + 1;
    }
  }
  return places;
}

}  // namespace verto::translate
