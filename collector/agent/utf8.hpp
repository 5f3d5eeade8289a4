#pragma once

#include <boost/locale/encoding_utf.hpp>

#include <string>
#include <string_view>

namespace warpwise::agent {

inline std::string to_utf8(std::wstring_view text) {
  return boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
}

}  // namespace warpwise::agent
