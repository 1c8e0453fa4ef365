#include "python/conversions.h"

#include <nanobind/stl/array.h>

namespace verto::python {
namespace {

template <typename... Fields>
nb::object make(const char* type, Fields&&... fields) {
  // Never released, since the interpreter may be gone by then.
  static PyObject* results = nullptr;
  if (results == nullptr) results = nb::module_::import_("verto._results").release().ptr();
  return nb::handle(results).attr(type)(std::forward<Fields>(fields)...);
}

}  // namespace

std::vector<std::string> texts_of(const nb::list& texts, const char* name) {
  std::vector<std::string> all;
  all.reserve(texts.size());
  for (const nb::handle text : texts) {
    if (!nb::isinstance<nb::str>(text))
      throw nb::type_error(
          nb::str("{}[{}] is {}, not str").format(name, all.size(), nb::inst_name(text)).c_str());
    const auto bytes = nb::steal<nb::bytes>(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogatepass"));
    if (!bytes.is_valid()) throw nb::python_error();
    all.emplace_back(bytes.c_str(), bytes.size());
  }
  return all;
}

// A file's name may be any bytes.
nb::object to_python(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

nb::object to_python(const Diagnostic& diagnostic) {
  nb::list evidence;
  for (const auto& [origin, fact] : diagnostic.evidence)
    evidence.append(make("Evidence", to_python(origin), to_python(fact)));
  return make("Diagnostic", to_python(to_string(diagnostic.severity)), to_python(diagnostic.code),
              to_python(diagnostic.message), evidence, to_python(diagnostic.fix),
              to_python(diagnostic.fix_settings), to_python(to_string(diagnostic)));
}

nb::object to_python(const Language& language) {
  return make("Language", to_python(language.code), to_python(language.tag), to_python(language.name));
}

nb::object to_python(const Translation& translation) {
  nb::list alternatives;
  for (const auto& [text, score] : translation.alternatives)
    alternatives.append(make("Alternative", to_python(text), score));
  nb::list flagged;
  for (const auto& [begin, end, flags] : translation.flagged_sentences)
    flagged.append(make("FlaggedSentence", begin, end, to_python(flags)));
  nb::list links;
  for (const WordLink& link : translation.alignment)
    links.append(make("WordLink", link.source_begin, link.source_end, link.target_begin, link.target_end));
  return make("Translation", to_python(translation.text), translation.score, translation.confidence,
              to_python(translation.flags), flagged, alternatives, links, translation.parts,
              translation.piece_count, translation.reached_limit, translation.skipped);
}

nb::object to_python(const TranslatedDocument& document) {
  nb::list passages;
  for (const auto& [line, source, translation] : document.passages)
    passages.append(make("Passage", line, to_python(source), to_python(translation)));
  return make("Document", nb::bytes(document.bytes.data(), document.bytes.size()), passages);
}

nb::object to_python(const FileResult& result) {
  return make("FileResult", result.lines, result.flagged, result.is_sound);
}

nb::object to_python(const PairScore& score) {
  return make("PairScore", score.log_probability, score.tokens);
}

nb::object to_python(const Scores& scores) {
  nb::dict intervals;
  for (const auto& [key, interval] : scores.intervals)
    intervals[key.c_str()] = make("Interval", interval.mean, interval.low, interval.high);
  nb::dict p_values;
  for (const auto& [key, p] : scores.p_values) p_values[key.c_str()] = p;
  return make("Scores", scores.bleu, scores.chrf, to_python(scores.bleu_signature),
              to_python(scores.chrf_signature), scores.lines, scores.precisions, scores.brevity_penalty,
              scores.hypothesis_length, scores.reference_length, scores.chrfpp, scores.ter,
              to_python(scores.chrfpp_signature), to_python(scores.ter_signature), intervals, p_values);
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& failure, void* /*payload*/) {
    try {
      std::rethrow_exception(failure);
    } catch (const Error& error) {
      const nb::object raised = make("Error", to_python(error.diagnostics()));
      PyErr_SetObject(raised.type().ptr(), raised.ptr());
    }
  });
}

}  // namespace verto::python
