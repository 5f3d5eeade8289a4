#include "collector/binary/library_code.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace warpwise {
namespace {

constexpr std::array library_names{
    "libwarpwise-", "libcuda.",      "libcudart",   "libcupti",    "libcublas",   "libcudnn",
    "libcufft",     "libcurand",     "libcusolver", "libcusparse", "libcutensor", "libcudss",
    "libcudafor",   "libcudadevice", "libnv",       "libnpp",      "libnccl",     "libgomp",
    "libomp",       "libacchost",    "libaccdev",   "libacccuda",  "libgfortran", "libc.so",
    "libc-2",       "libstdc++",     "libc++",      "libpthread",  "libgcc_s",    "ld-linux",
    "libffi",       "libmpi",        "libopen-pal", "libucp",      "libuct",      "libucm",
    "libtorch",     "libc10",        "libjulia",    "libpython",   "python"};

constexpr std::array package_folders{"/site-packages/", "/dist-packages/", "/lib-dynload/"};

constexpr std::array library_sources{
    "/usr/include/",   "/include/c++/",  "/include/crt/",    "/cccl/",   "/include/thrust/",
    "/include/cub/",   "/include/cuda/", "/cuda_runtime.h",  "/nvtx3/",  "tmpxft_",
    "-linux/include/", "/cuda/include/", "/bin/../include/", ".cudafe1."};

// The toolkit's other headers with inline code, wherever it is installed.
constexpr std::array toolkit_headers{"/include/sm_",
                                     "/include/device_atomic_functions",
                                     "/include/device_functions",
                                     "/include/cuda_fp",
                                     "/include/cuda_bf16",
                                     "/include/cuda_pipeline",
                                     "/include/cuda_awbarrier",
                                     "/include/cooperative_groups",
                                     "/include/curand",
                                     "/include/cuComplex.h",
                                     "/include/vector_functions.",
                                     "_indirect_functions.h"};

// Without debug information, only the names of inlined libraries give them away.
constexpr std::array library_functions{"_start",   "std::", "__gnu_cxx::",
                                       "thrust::", "cub::", "cuda::",
                                       "__pgi_",   "__nv",  "execute_native_thread_routine"};

constexpr std::array plumbing_parts{"libcudart_static", "__cuda", "__device_stub_"};

bool contains_any(std::string_view text, const auto& parts) {
  return std::ranges::any_of(parts,
                             [&](std::string_view part) { return text.find(part) != text.npos; });
}

bool starts_with_any(std::string_view text, const auto& prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool is_api_name(std::string_view name, std::string_view prefix) {
  return name.size() > prefix.size() && name.starts_with(prefix) &&
         std::isupper(static_cast<unsigned char>(name[prefix.size()])) != 0;
}

}  // namespace

bool is_library_module(std::string_view path) {
  return starts_with_any(path.substr(path.rfind('/') + 1), library_names) ||
         contains_any(path, package_folders);
}

bool is_library_function(std::string_view function, std::string_view file) {
  if (contains_any(function, plumbing_parts)) return true;
  if (!file.empty())
    return contains_any(file, library_sources) || contains_any(file, toolkit_headers);
  return is_cuda_plumbing(function) || starts_with_any(function, library_functions);
}

bool is_cuda_plumbing(std::string_view function) {
  return is_api_name(function, "cu") || is_api_name(function, "cuda") ||
         is_api_name(function, "cupti") || contains_any(function, plumbing_parts);
}

}  // namespace warpwise
