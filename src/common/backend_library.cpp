#include "common/backend_library.h"

#include <dlfcn.h>

#include "verto/diagnostic.h"

namespace verto {

void* libtorch_entry_point(const char* name) {
  constexpr const char* library_name = "libverto_libtorch.so";     // found through the program's run path
  void* library = ::dlopen(library_name, RTLD_LAZY | RTLD_LOCAL);  // never closed: its threads outlive us
  void* entry_point = library == nullptr ? nullptr : ::dlsym(library, name);
  if (entry_point == nullptr) {
    throw Error(Diagnostic::error("backend-missing", "cannot load Verto's LibTorch backend")
                    .at(library_name, ::dlerror())
                    .fixed_by("build again with tools/build, or with VERTO_WITH_LIBTORCH on; with the Python "
                              "package, run pip install 'verto[train]'"),
                Cause::system);
  }
  return entry_point;
}

}  // namespace verto
