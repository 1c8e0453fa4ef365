#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include "translate/documents/splicer.h"

namespace verto::translate {

enum class MarkdownLeaf { paragraph, heading, cell };

using LinkLabels = std::shared_ptr<const std::set<std::string>>;

// The label of a link as it is compared.
std::string link_label(std::string_view written);

// Has one block translated. `lines` are its text, without what marks the blocks around it. `labels` are those
// that the document defines.
void read_markdown_inlines(Splicer& splicer, std::span<const Span> lines, MarkdownLeaf leaf,
                           const LinkLabels& labels);

}  // namespace verto::translate
