#include "sim/report/page.h"

#include <absl/strings/str_replace.h>

namespace cuvee::sim {
namespace {

constexpr const char* page_frame =
#include "embedded/page.html.inc"
    ;
constexpr const char* shared_style =
#include "embedded/page.css.inc"
    ;
constexpr const char* shared_script =
#include "embedded/dom.js.inc"
    ;

}  // namespace

std::string make_page(std::string_view style, std::string_view script, const Json& data) {
  // Only a `<` can end a script element, and JSON has one only inside a string.
  const std::string json = absl::StrReplaceAll(dump_json(data), {{"<", "\\u003c"}});
  return absl::StrReplaceAll(page_frame, {{"{{style}}", shared_style + std::string(style)},
                                          {"{{script}}", shared_script + std::string(script)},
                                          {"{{data}}", json}});
}

}  // namespace cuvee::sim
