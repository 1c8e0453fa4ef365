#include "convert/huggingface/tokenizer_json.h"

#include <fmt/format.h>
#include <yaml-cpp/binary.h>
#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "common/files.h"
#include "common/io/line_reader.h"
#include "common/text.h"
#include "convert/huggingface/repository.h"
#include "model/limits.h"
#include "tokenizer/byte_level.h"

namespace verto::convert::huggingface {

namespace {

// Not a Json, which keeps the order of keys, and so takes quadratic time over a vocabulary.
using UnorderedJson = nlohmann::json;
using tokenizer::Piece;
using tokenizer::PieceKind;
using tokenizer::PieceList;

Piece& piece_at(PieceList& list, std::size_t id) {
  if (id >= model::max_vocab) throw std::out_of_range("an id is too large");
  if (id >= list.pieces.size()) list.pieces.resize(id + 1);
  return list.pieces[id];
}

std::unordered_map<std::string_view, std::size_t> ids_by_text(const PieceList& list) {
  std::unordered_map<std::string_view, std::size_t> ids;
  for (std::size_t id = 0; id < list.pieces.size(); ++id) ids.emplace(list.pieces[id].text, id);
  return ids;
}

class TokenizerJsonReader {
 public:
  explicit TokenizerJsonReader(std::filesystem::path file) : file_(std::move(file)) {}

  // `make` gives the file's object.
  PieceList read(const std::function<UnorderedJson()>& make) {
    try {
      UnorderedJson root = make();
      list_.adds_first_space = list_.collapses_spaces = false;
      read_steps(root["normalizer"]);
      read_steps(root["pre_tokenizer"]);
      if (!has_word_marks_) refuse("pre_tokenizer", "is neither Metaspace nor ByteLevel");
      read_model(root.at("model"));
      for (const UnorderedJson& added : root["added_tokens"])
        place_added_piece(list_, added.at("content"), added.at("id"), added.value("special", false));
    } catch (const UnorderedJson::exception&) {
      throw Error(damaged_file(file_, "is not a tokenizer as Transformers saves one", download_remedy));
    } catch (const std::out_of_range&) {
      throw Error(damaged_file(file_, "holds an id that no model has", download_remedy));
    }
    return std::move(list_);
  }

 private:
  [[noreturn]] void refuse(const std::string& key, std::string fact) const {
    throw Error(Diagnostic::error("cannot-import", "Verto cannot split text as this tokenizer does")
                    .at(fmt::format("{} {}", file_.string(), key), std::move(fact))
                    .fixed_by("use this model with Transformers, or import another"));
  }

  void read_steps(UnorderedJson& first) {
    for (std::vector<UnorderedJson*> steps{&first}; !steps.empty();) {
      UnorderedJson& step = *steps.back();
      steps.pop_back();
      if (step.is_null()) continue;
      const std::string type = step.at("type");
      if (type == "Sequence") {
        for (UnorderedJson& inner : step[step.contains("normalizers") ? "normalizers" : "pretokenizers"])
          steps.push_back(&inner);
      } else if (type == "Precompiled") {
        const std::vector<unsigned char> map =
            YAML::DecodeBase64(step["precompiled_charsmap"].is_null() ? "" : step["precompiled_charsmap"]);
        list_.character_map.assign(map.begin(), map.end());
      } else if (type == "NFKC") {
        list_.character_map = tokenizer::nfkc_character_map();
      } else if (type == "WhitespaceSplit" ||
                 (type == "Replace" && step.at("pattern").value("Regex", "").ends_with("{2,}"))) {
        list_.collapses_spaces = true;
      } else if (type == "Metaspace") {
        has_word_marks_ = true;
        list_.adds_first_space =
            step.value("add_prefix_space", true) && step.value("prepend_scheme", "always") != "never";
      } else if (type == "ByteLevel" && !step.value("add_prefix_space", false)) {
        has_word_marks_ = list_.is_byte_level = true;
      } else if (type != "Strip" &&
                 (type != "Replace" || step.at("pattern").value("Regex", "") != R"([\n\r\t])")) {
        refuse("normalizer or pre_tokenizer", "has the step " + quote(type));
      }
    }
  }

  void read_model(UnorderedJson& model) {
    const UnorderedJson& vocabulary = model.at("vocab");
    list_.is_bpe = model.contains("merges");
    if (!list_.is_bpe && !vocabulary.is_array()) refuse("model", "is neither Unigram nor BPE");
    if (list_.is_bpe) {
      read_bpe(vocabulary, model.at("merges"));
    } else {
      for (const UnorderedJson& piece : vocabulary) list_.pieces.push_back({piece.at(0), piece.at(1)});
    }
    const auto ids = ids_by_text(list_);
    // Transformers 5 writes T5's usual unk_id even for MADLAD, where that is the end marker.
    const std::string name = model["unk_token"].is_string() ? model["unk_token"].get<std::string>() : "<unk>";
    const std::size_t unknown =
        list_.is_bpe || ids.contains(name) ? ids.at(name) : model.at("unk_id").get<std::size_t>();
    list_.pieces.at(unknown).kind = PieceKind::unknown;
    for (const char* marker : {"<s>", "</s>", "<pad>"}) {
      if (ids.contains(marker)) list_.pieces[ids.at(marker)].kind = PieceKind::control;
    }
    // A model that has these was trained with them, even where the file does not say to fall back on them.
    std::vector<std::size_t> bytes;
    for (int byte = 0; byte < 256; ++byte) {
      if (const auto found = ids.find(fmt::format("<0x{:02X}>", byte)); found != ids.end())
        bytes.push_back(found->second);
    }
    for (const std::size_t id : bytes.size() == 256 ? bytes : std::vector<std::size_t>())
      list_.pieces[id].kind = PieceKind::byte;
  }

  // SentencePiece merges by the score of the result, which here is the place of the first merge that gives
  // it.
  void read_bpe(const UnorderedJson& vocabulary, const UnorderedJson& merges) {
    const auto spelt = [&](const std::string& text) {
      return list_.is_byte_level ? tokenizer::without_gpt2_space(text) : text;
    };
    const auto last = -static_cast<float>(merges.size() + 1);
    for (const auto& [text, id] : vocabulary.items()) piece_at(list_, id) = {spelt(text), last};
    const auto ids = ids_by_text(list_);
    float score = 0;
    for (const UnorderedJson& merge : merges) {
      std::string joined = merge.is_string()
                               ? merge.get<std::string>()
                               : merge.at(0).get<std::string>() + merge.at(1).get<std::string>();
      if (merge.is_string()) std::erase(joined, ' ');
      const auto found = ids.find(spelt(joined));
      if (found != ids.end() && list_.pieces[found->second].score == last)
        list_.pieces[found->second].score = --score;
    }
  }

  std::filesystem::path file_;
  PieceList list_;
  bool has_word_marks_ = false;
};

// Every way to make each piece of two others, from the highest score down.
UnorderedJson merges_of(const PieceList& list, const std::vector<std::string>& names) {
  const auto ids = ids_by_text(list);
  std::vector<std::size_t> order;
  for (std::size_t id = 0; id < list.pieces.size(); ++id) {
    if (list.pieces[id].kind == PieceKind::normal) order.push_back(id);
  }
  std::ranges::stable_sort(order, std::ranges::greater(),
                           [&](std::size_t id) { return list.pieces[id].score; });
  UnorderedJson merges = UnorderedJson::array();
  for (const std::size_t id : order) {
    const std::string_view text = list.pieces[id].text;
    for (std::size_t cut = 0; next_code_point(text, cut), cut < text.size();) {
      const auto left = ids.find(text.substr(0, cut));
      const auto right = ids.find(text.substr(cut));
      if (left != ids.end() && right != ids.end())
        merges.push_back(UnorderedJson::array({names[left->second], names[right->second]}));
    }
  }
  return merges;
}

UnorderedJson model_object(const PieceList& list, const std::vector<std::string>& names, bool has_bytes) {
  const auto unknown = std::ranges::find(list.pieces, PieceKind::unknown, &Piece::kind);
  UnorderedJson model{{"type", list.is_bpe ? "BPE" : "Unigram"}, {"byte_fallback", has_bytes}};
  for (std::size_t id = 0; id < names.size(); ++id) {
    if (list.is_bpe) {
      model["vocab"][names[id]] = id;
    } else {
      model["vocab"].push_back({names[id], list.pieces[id].score});
    }
  }
  if (list.is_bpe) {
    model.update({{"merges", merges_of(list, names)}, {"unk_token", unknown->text}, {"fuse_unk", true}});
  } else {
    model["unk_id"] = unknown - list.pieces.begin();
  }
  return model;
}

UnorderedJson template_object(const std::vector<std::string>& names, const TokenIds& before,
                              const TokenIds& after) {
  UnorderedJson object{{"type", "TemplateProcessing"}, {"special_tokens", UnorderedJson::object()}};
  const auto add_markers = [&](const TokenIds& ids) {
    for (const TokenId id : ids) {
      object["single"].push_back({{"SpecialToken", {{"id", names[id]}, {"type_id", 0}}}});
      object["special_tokens"][names[id]] = {{"id", names[id]}, {"ids", {id}}, {"tokens", {names[id]}}};
    }
  };
  add_markers(before);
  object["single"].push_back({{"Sequence", {{"id", "A"}, {"type_id", 0}}}});
  add_markers(after);
  object["pair"] = object["single"];
  object["pair"].push_back({{"Sequence", {{"id", "B"}, {"type_id", 0}}}});
  return object;
}

}  // namespace

void place_added_piece(PieceList& list, const std::string& text, std::size_t id, bool is_special) {
  Piece& piece = piece_at(list, id);
  if (piece.text == text && piece.kind != PieceKind::normal && piece.kind != PieceKind::user_defined) return;
  piece = {text, is_special ? 0.0F : 1.0F, is_special ? PieceKind::control : PieceKind::user_defined};
}

PieceList read_tokenizer_json(const std::filesystem::path& file) {
  return TokenizerJsonReader(file).read(
      [&] { return UnorderedJson::parse(read_file(file, max_document_bytes)); });
}

PieceList read_byte_level_files(const std::filesystem::path& vocabulary,
                                const std::filesystem::path& merges) {
  return TokenizerJsonReader(vocabulary).read([&] {
    UnorderedJson root{{"pre_tokenizer", {{"type", "ByteLevel"}}},
                       {"model", {{"merges", UnorderedJson::array()}}}};
    root["model"]["vocab"] = UnorderedJson::parse(read_file(vocabulary, max_document_bytes));
    LineReader lines(merges, "utf-8");
    while (const std::optional<Line> line = lines.next()) root["model"]["merges"].push_back(line->text);
    return root;
  });
}

std::string tokenizer_json_text(const PieceList& list, const TokenIds& before, const TokenIds& after) {
  UnorderedJson root{{"version", "1.0"}, {"added_tokens", UnorderedJson::array()}};
  std::vector<std::string> names;
  for (const Piece& piece : list.pieces) {
    const bool is_special = piece.kind == PieceKind::control || piece.kind == PieceKind::unknown;
    if (is_special || (piece.kind == PieceKind::user_defined && piece.score != 0)) {
      root["added_tokens"].push_back({{"id", names.size()},
                                      {"content", piece.text},
                                      {"special", is_special},
                                      {"single_word", false},
                                      {"lstrip", false},
                                      {"rstrip", false},
                                      {"normalized", false}});
    }
    names.push_back(list.is_byte_level ? tokenizer::with_gpt2_space(piece.text) : piece.text);
  }
  const bool has_bytes = std::ranges::count(list.pieces, PieceKind::byte, &Piece::kind) > 0;
  root["model"] = model_object(list, names, has_bytes);
  root["post_processor"] = template_object(names, before, after);
  if (list.is_byte_level) {
    root["pre_tokenizer"] =
        root["decoder"] = {{"type", "ByteLevel"}, {"add_prefix_space", false}, {"trim_offsets", true}};
    return root.dump();
  }
  UnorderedJson normalizers = UnorderedJson::array();
  if (const std::string& map = list.character_map; !map.empty())
    normalizers.push_back(
        {{"type", "Precompiled"},
         {"precompiled_charsmap",
          YAML::EncodeBase64(reinterpret_cast<const unsigned char*>(map.data()), map.size())}});
  if (list.collapses_spaces)
    normalizers.push_back({{"type", "Replace"}, {"pattern", {{"Regex", " {2,}"}}}, {"content", " "}});
  root["normalizer"] = {{"type", "Sequence"}, {"normalizers", normalizers}};
  const UnorderedJson metaspace{{"type", "Metaspace"},
                                {"replacement", "▁"},
                                {"prepend_scheme", list.adds_first_space ? "always" : "never"},
                                {"split", true}};
  root["pre_tokenizer"] = root["decoder"] = metaspace;
  if (has_bytes)
    root["decoder"] = {{"type", "Sequence"}, {"decoders", {{{"type", "ByteFallback"}}, metaspace}}};
  return root.dump();
}

}  // namespace verto::convert::huggingface
