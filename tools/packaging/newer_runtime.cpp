// The few symbols that GCC 14's code wants from the C++ runtime, and that GCC 12's lacks. With these beside
// it, a wheel uses the system's runtime. It cannot bring its own, since a process can hold only one, and
// PyTorch or any other package may have loaded the system's first.

#include <cxxabi.h>

#include <exception>
#include <ios>
#include <string>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,bugprone-std-namespace-modification)

template void std::string::_M_replace_cold(char*, size_type, const char*, size_type, size_type);

extern "C" [[noreturn]] void __cxa_call_terminate(void* exception) noexcept {
  if (exception != nullptr) abi::__cxa_begin_catch(exception);
  std::terminate();
}

// Only referred to, as a sign that the runtime sets up the standard streams by itself. An older one does not.
extern "C" void _ZSt21ios_base_library_initv() {}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,bugprone-std-namespace-modification)

namespace {
const std::ios_base::Init standard_streams;
}
