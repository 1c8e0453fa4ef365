#pragma once

#include "translate/loaded_model.h"

namespace verto {

struct Translator::State {
  std::filesystem::path path;  // absolute
  translate::LoadedModel model;
};

}  // namespace verto
