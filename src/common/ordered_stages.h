#pragma once

#include <cstddef>
#include <functional>

namespace verto {

// Three stages that items pass through. An item lives in one of a fixed number of slots, which the caller
// owns, so memory is bounded.
struct Stages {
  std::function<bool(std::size_t slot)> read;   // one at a time; false at the end, with the slot unused
  std::function<void(std::size_t slot)> work;   // many at a time
  std::function<void(std::size_t slot)> write;  // one at a time, in the order read
};

// Each thread takes whichever stage has something to do, so none idles while another reads or writes.
// The first exception ends the run and is rethrown.
void run_pipeline(const Stages& stages, std::size_t slots, int threads);

}  // namespace verto
