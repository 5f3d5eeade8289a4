# The runtime's error names, taken from its header because the agent cannot call the runtime.
find_file(WARPWISE_DRIVER_TYPES driver_types.h HINTS ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
file(STRINGS ${WARPWISE_DRIVER_TYPES} errors REGEX "^ +cudaError[A-Za-z0-9]+ += +[0-9]+")
list(TRANSFORM errors REPLACE "^ +([A-Za-z0-9]+) += +([0-9]+).*" "case \\2: return \"\\1\"@end@")
list(JOIN errors "\n" cases)
set(end ";")
file(CONFIGURE OUTPUT runtime_errors.inc CONTENT "${cases}\n")

add_library(warpwise_agent_parts OBJECT
  call_origin.cpp guest.cpp python_line.cpp spool_writer.cpp stack_cache.cpp
  trace/activity_decoder.cpp trace/activity_tracer.cpp trace/api_catalog.cpp trace/call_tracer.cpp
  trace/call_effects.cpp trace/cupti.cpp trace/gpu_facts.cpp trace/nvtx_tracer.cpp trace/openacc_tracer.cpp)
set_target_properties(warpwise_agent_parts PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_include_directories(warpwise_agent_parts PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(warpwise_agent_parts PUBLIC
  warpwise_cuda_headers Boost::headers fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS})

add_library(warpwise-agent MODULE entry_points.cpp)
target_link_libraries(warpwise-agent PRIVATE warpwise_agent_parts)
# The target may bring any C++ runtime, or none, and may try to unload us while our threads run.
target_link_options(warpwise-agent PRIVATE -static-libstdc++ -static-libgcc
  LINKER:-z,nodelete LINKER:-z,defs LINKER:--gc-sections
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(warpwise-agent PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpwise INSTALL_RPATH "")
install(TARGETS warpwise-agent DESTINATION lib/warpwise)
