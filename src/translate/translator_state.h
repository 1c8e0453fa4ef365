#pragma once

#include "translate/loaded_model.h"

namespace verto {

struct Translator::State {
  std::vector<std::string> paths;  // absolute
  translate::LoadedModel model;
};

}  // namespace verto
