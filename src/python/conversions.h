#pragma once

#include <nanobind/nanobind.h>
#include <string>
#include <vector>
#include "verto/evaluate.h"
#include "verto/translator.h"

namespace verto::python {

namespace nb = nanobind;

// All of these need the GIL. Results become the dataclasses of verto/_results.py.

// `name` is what a TypeError calls the list. A lone surrogate becomes bytes that Verto reports as not text.
std::vector<std::string> texts_of(const nb::list& texts, const char* name);

nb::object to_python(std::string_view text);
nb::object to_python(const Diagnostic& diagnostic);
nb::object to_python(const Language& language);
nb::object to_python(const Translation& translation);
nb::object to_python(const TranslatedDocument& document);
nb::object to_python(const FileResult& result);
nb::object to_python(const PairScore& score);
nb::object to_python(const Scores& scores);

template <typename Value>
nb::list to_python(const std::vector<Value>& values) {
  nb::list list;
  for (const Value& value : values) list.append(to_python(value));
  return list;
}

// Makes an Error raise verto.Error.
void translate_errors();

}  // namespace verto::python
