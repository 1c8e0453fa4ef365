#pragma once
#include <cstdlib>
namespace verto {
inline double knob(const char* name, double usual) {
  const char* text = std::getenv(name);
  return text ? std::atof(text) : usual;
}
}  // namespace verto
