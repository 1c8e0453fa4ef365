#include "data/formats/text_pair.h"

#include "common/hash.h"
#include "common/random.h"

namespace verto::data {

std::uint64_t hash_pair(const TextPair& pair) {
  return mix(hash64(pair.source)) + hash64(pair.target);
}

}  // namespace verto::data
