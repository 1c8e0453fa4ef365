#pragma once

#include <set>
#include <span>
#include <string>
#include "translate/documents/splicer.h"

namespace verto::translate {

enum class MarkdownLeaf { paragraph, heading, cell };

// The label of a link as it is compared.
std::string link_label(std::string_view written);

// Has one block translated. `lines` are its text, without what marks the blocks around it. `labels` are those
// that the document defines.
void read_markdown_inlines(Splicer& splicer, std::span<const Span> lines, MarkdownLeaf leaf,
                           const std::set<std::string>& labels);

}  // namespace verto::translate
