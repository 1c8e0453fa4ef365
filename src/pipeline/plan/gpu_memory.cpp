#include "pipeline/plan/gpu_memory.h"

#include <dlfcn.h>

#include <algorithm>

namespace verto::pipeline {
namespace {

#ifdef VERTO_WITH_CUDA
constexpr bool build_has_cuda = true;
#else
constexpr bool build_has_cuda = false;
#endif

// The driver's functions return 0 for success, and name a device by an int.
template <typename... Arguments>
bool call_driver(void* driver, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(driver, name));
  return function != nullptr && function(arguments...) == 0;
}

}  // namespace

std::int64_t usable_gpu_memory() {
  void* driver = build_has_cuda ? ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) : nullptr;  // never closed
  int count = 0;
  if (driver == nullptr || !call_driver(driver, "cuInit", 0U) ||
      !call_driver(driver, "cuDeviceGetCount", &count)) {
    return 0;
  }
  std::size_t least = 0;
  for (int index = 0; index < count; ++index) {
    int device = 0;
    std::size_t bytes = 0;
    if (!call_driver(driver, "cuDeviceGet", &device, index) ||
        !call_driver(driver, "cuDeviceTotalMem_v2", &bytes, device)) {
      return 0;
    }
    least = index == 0 ? bytes : std::min(least, bytes);
  }
  return static_cast<std::int64_t>(least);
}

}  // namespace verto::pipeline
