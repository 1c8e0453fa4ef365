#include "search/options.h"

namespace verto {

void SearchOptions::declare(OptionSet& options) {
  options.add("beam", beam, {1, 256}, "Hypotheses kept for each sentence; 1 is greedy search");
  options.add("length_penalty", length_penalty, {0, 10},
              "A hypothesis scores its log-probability divided by its length to this power");
}

}  // namespace verto
