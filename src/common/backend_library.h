#pragma once

namespace verto {

// Loads the shared library that holds all use of LibTorch, once, and returns the address of one of its
// entry points. Loading takes about 0.4 s, so only commands that compute with a model call this.
void* libtorch_entry_point(const char* name);

}  // namespace verto
