#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>

namespace verto {

// Asks for memory that is swept often to lie in huge pages, which spares the misses of address translation.
// It is only advice, and best given before the memory is touched. Neighbouring blocks may share a huge page.
inline void prefer_huge_pages(void* start, std::size_t bytes) {
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(start) % ::getpagesize();
  ::madvise(static_cast<std::byte*>(start) - into_page, bytes + into_page, MADV_HUGEPAGE);
}

}  // namespace verto
