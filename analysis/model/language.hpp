#pragma once

#include "collector/store/trace.hpp"

namespace warpwise {

// What a program is written in, which chooses the remedies that it is shown.
enum class Language : std::uint8_t { cuda, openacc, fortran, julia, pytorch, cupy, python };

template <>
struct Labels<Language> {
  static constexpr std::array texts{"cuda",    "openacc", "fortran", "julia",
                                    "pytorch", "cupy",    "python"};
};

Language language_of(const Trace& trace);

inline bool is_interpreted(Language language) {
  return language >= Language::julia;
}

}  // namespace warpwise
