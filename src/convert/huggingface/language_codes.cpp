#include "convert/huggingface/language_codes.h"

#include <iterator>
#include <regex>
#include <sstream>

namespace verto::convert::huggingface {

namespace {

std::vector<std::string> codes_in(const char* list) {
  std::istringstream words(list);
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace

std::optional<std::string> language_of_piece(std::string_view piece, Marking marking) {
  static const std::regex code(
      "([a-z]{2,3}_(?:[A-Z][a-z]{3}|[A-Z]{2}))|__([a-z]{2,3}(?:[_-][A-Za-z]{2,8})?)__");
  static const std::regex tag("<2([a-z]{2,3}(?:[_-][A-Za-z0-9]{2,8}){0,3})>()");
  std::match_results<std::string_view::const_iterator> found;
  if (marking != Marking::codes && marking != Marking::prompts) return std::nullopt;
  if (piece.find_first_of("_<") == std::string_view::npos) return std::nullopt;
  if (!std::regex_match(piece.begin(), piece.end(), found, marking == Marking::codes ? code : tag))
    return std::nullopt;
  return found.str(1) + found.str(2);
}

std::string piece_for_language(const std::string& language, std::string_view sibling) {
  if (sibling.starts_with("<2")) return "<2" + language + ">";
  // A bare code such as "ty" may also be a piece of text.
  return sibling.starts_with("__") || !language_of_piece(language, Marking::codes) ? "__" + language + "__"
                                                                                   : language;
}

std::vector<std::string> mbart50_pieces() {
  return codes_in(
      "ar_AR cs_CZ de_DE en_XX es_XX et_EE fi_FI fr_XX gu_IN hi_IN it_IT ja_XX kk_KZ ko_KR lt_LT lv_LV my_MM "
      "ne_NP nl_XX ro_RO ru_RU si_LK tr_TR vi_VN zh_CN af_ZA az_AZ bn_IN fa_IR he_IL hr_HR id_ID ka_GE km_KH "
      "mk_MK ml_IN mn_MN mr_IN pl_PL ps_AF pt_XX sv_SE sw_KE ta_IN te_IN th_TH tl_XX uk_UA ur_PK xh_ZA gl_ES "
      "sl_SI");
}

std::vector<std::string> m2m_pieces(std::string_view set) {
  std::vector<std::string> pieces = codes_in(
      set == "wmt21" ? "en ha is ja cs ru zh de"
                     : "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga "
                       "gd gl gu ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv "
                       "mg mk ml mn mr ms my ne nl no ns oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su "
                       "sv sw ta th tl tn tr uk ur uz vi wo xh yi yo zh zu");
  for (std::string& piece : pieces) piece = piece_for_language(piece, "__");
  return pieces;
}

}  // namespace verto::convert::huggingface
