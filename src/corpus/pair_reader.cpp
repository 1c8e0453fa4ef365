#include "corpus/pair_reader.h"

#include "corpus/forms.h"
#include "corpus/line_reader.h"

namespace verto {

CorpusNames corpus_names(const CorpusOptions& corpus, const DataOptions& data, const std::string& key,
                         const Origins& origins) {
  const bool has_own_encoding = !corpus.encoding.empty();
  return {.key = key,
          .source_file = corpus.path.empty() ? corpus.source : corpus.path,
          .target_file = corpus.path.empty() ? corpus.target : corpus.path,
          .encoding = has_own_encoding ? corpus.encoding : data.encoding,
          .encoding_origin = origins.of(has_own_encoding ? key + ".encoding" : "data.encoding")};
}

std::unique_ptr<PairReader> open_corpus(const CorpusOptions& corpus, const DataOptions& data,
                                        const std::string& key, const Origins& origins) {
  const CorpusRequest request{corpus, data.source_language, data.target_language,
                              corpus_names(corpus, data, key, origins), origins};
  require_known_encoding(request.names.encoding, request.names.encoding_origin);
  return open_two_files(request);
}

}  // namespace verto
