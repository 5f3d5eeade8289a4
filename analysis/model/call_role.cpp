#include "analysis/model/call_role.hpp"

namespace warpwise {
namespace {

// The first prefix that matches, after "cuda" or "cu".
constexpr std::pair<std::string_view, Role> prefixes[] = {{"LaunchHostFunc", Role::other},
                                                          {"Launch", Role::launch},
                                                          {"GraphLaunch", Role::graph_launch},
                                                          {"Memcpy", Role::copy},
                                                          {"MemPrefetch", Role::copy},
                                                          {"Memset", Role::memset},
                                                          {"DeviceSynchronize", Role::sync},
                                                          {"CtxSynchronize", Role::sync},
                                                          {"ThreadSynchronize", Role::sync},
                                                          {"StreamSynchronize", Role::sync},
                                                          {"EventSynchronize", Role::sync},
                                                          {"StreamQuery", Role::query},
                                                          {"EventQuery", Role::query},
                                                          {"EventRecord", Role::order},
                                                          {"StreamWaitEvent", Role::order},
                                                          {"Malloc", Role::allocate},
                                                          {"HostAlloc", Role::allocate},
                                                          {"HostRegister", Role::allocate},
                                                          {"MemAlloc", Role::allocate},
                                                          {"MemHostAlloc", Role::allocate},
                                                          {"MemHostRegister", Role::allocate},
                                                          {"MemCreate", Role::allocate},
                                                          {"MemMap", Role::allocate},
                                                          {"MemSetAccess", Role::allocate},
                                                          {"Free", Role::release},
                                                          {"HostUnregister", Role::release},
                                                          {"MemFree", Role::release},
                                                          {"MemHostUnregister", Role::release},
                                                          {"MemRelease", Role::release},
                                                          {"MemUnmap", Role::release},
                                                          {"Init", Role::load},
                                                          {"CtxCreate", Role::load},
                                                          {"DevicePrimaryCtxRetain", Role::load},
                                                          {"ModuleLoad", Role::load},
                                                          {"LibraryLoad", Role::load},
                                                          {"Link", Role::load}};

Role role_of(std::string_view name) {
  if (!name.starts_with("cu")) return Role::other;
  name.remove_prefix(name.starts_with("cuda") ? 4 : 2);
  for (const auto& [prefix, role] : prefixes) {
    if (name.starts_with(prefix)) return role;
  }
  return Role::other;
}

}  // namespace

std::vector<Role> roles_by_name(const Trace& trace) {
  std::vector<Role> roles{Role::other};
  for (const String& name : trace.all<String>()) roles.push_back(role_of(name.text));
  return roles;
}

}  // namespace warpwise
