// Preloaded into the program under test, to stand in for hosts that a test cannot set up. With ODD_HOST_ROOT,
// the control groups are read from below that folder. With ODD_HOST_NO_LOCKS, no file can be locked.

#include <dlfcn.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

std::string redirected(std::string_view path) {
  const char* root = std::getenv("ODD_HOST_ROOT");
  const bool is_moved =
      root != nullptr && (path == "/proc/self/cgroup" || path.starts_with("/sys/fs/cgroup"));
  return (is_moved ? root : "") + std::string(path);
}

template <typename... Arguments>
auto next_function(const char* name, auto result) {
  return reinterpret_cast<decltype(result) (*)(Arguments...)>(::dlsym(RTLD_NEXT, name));
}

}  // namespace

// The labels give these the C library's names without clashing with its declarations.
void* odd_fopen(const char* path, const char* mode) __asm__("fopen");
int odd_stat(const char* path, void* status) __asm__("stat");
int odd_old_stat(int version, const char* path, void* status) __asm__("__xstat");
int odd_flock(int descriptor, int operation) __asm__("flock");

void* odd_fopen(const char* path, const char* mode) {
  return next_function<const char*, const char*>("fopen", static_cast<void*>(nullptr))(
      redirected(path).c_str(), mode);
}

int odd_stat(const char* path, void* status) {
  return next_function<const char*, void*>("stat", 0)(redirected(path).c_str(), status);
}

// A C++ library that was built for an old C library calls this one.
int odd_old_stat(int /*version*/, const char* path, void* status) {
  return odd_stat(path, status);
}

int odd_flock(int descriptor, int operation) {
  if (std::getenv("ODD_HOST_NO_LOCKS") == nullptr)
    return next_function<int, int>("flock", 0)(descriptor, operation);
  errno = ENOLCK;
  return -1;
}
