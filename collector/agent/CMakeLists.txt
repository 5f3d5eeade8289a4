# The runtime's error names, taken from its header because the agent cannot call the runtime.
find_file(WARPWISE_DRIVER_TYPES driver_types.h HINTS ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
file(STRINGS ${WARPWISE_DRIVER_TYPES} errors REGEX "^ +cudaError[A-Za-z0-9]+ += +[0-9]+")
list(TRANSFORM errors REPLACE "^ +([A-Za-z0-9]+) += +([0-9]+).*" "case \\2: return \"\\1\"@end@")
list(JOIN errors "\n" cases)
set(end ";")
file(CONFIGURE OUTPUT runtime_errors.inc CONTENT "${cases}\n")

function(add_agent_part name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(${name} PUBLIC
    warpwise_cuda_headers Boost::headers fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

function(install_agent_library name)
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpwise INSTALL_RPATH "")
  install(TARGETS ${name} DESTINATION lib/warpwise)
endfunction()

# add_agent_library(NAME FOLDER PART): FOLDER holds the list of its exports.
function(add_agent_library name folder part)
  add_library(${name} MODULE)
  target_link_libraries(${name} PRIVATE warpwise_agent_base ${part})
  # The target may bring any C++ runtime, or none, and may try to unload us while our threads run.
  target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc
    LINKER:-z,nodelete LINKER:-z,defs LINKER:--gc-sections $<$<CONFIG:Release>:LINKER:--strip-debug>
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${folder}/exports.map)
  install_agent_library(${name})
endfunction()

add_agent_part(warpwise_agent_base
  driver.cpp early_stop.cpp guest.cpp nvtx_hooks.cpp spool_writer.cpp system_dlsym.cpp)

add_agent_part(warpwise_agent_trace
  trace/activity_decoder.cpp trace/activity_tracer.cpp trace/api_catalog.cpp trace/call_effects.cpp
  trace/call_origin.cpp trace/call_tracer.cpp trace/capture_window.cpp cupti.cpp
  trace/entry_points.cpp trace/failure_facts.cpp
  trace/gpu_facts.cpp trace/nvtx_tracer.cpp trace/openacc_tracer.cpp trace/python_line.cpp
  trace/stack_cache.cpp ../binary/cubin.cpp)
target_include_directories(warpwise_agent_trace PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_agent_library(warpwise-agent trace warpwise_agent_trace)

if(EXISTS ${WARPWISE_CUPTI_INCLUDE}/cupti_range_profiler.h)  # From CUDA 12.6.
  add_agent_part(warpwise_agent_profile
    cupti.cpp profile/counters.cpp profile/entry_points.cpp profile/instruction_counts.cpp
    profile/launch_profiler.cpp profile/profiling_api.cpp profile/replayed_launch.cpp
    profile/saved_memory.cpp profile/stall_samples.cpp ../binary/cubin.cpp)
  # CUPTI's structs end in the fields that it fills in.
  target_compile_options(warpwise_agent_profile PRIVATE -Wno-missing-field-initializers)
  add_agent_library(warpwise-profiler profile warpwise_agent_profile)
endif()

pkg_check_modules(xxhash REQUIRED libxxhash>=0.8)
add_agent_part(warpwise_agent_layer
  fixes/deferred_waits.cpp fixes/fix.cpp fixes/graph_cache.cpp fixes/graphs.cpp fixes/operation.cpp
  fixes/pinned.cpp fixes/pool.cpp fixes/registered_buffers.cpp fixes/skip_sync.cpp
  fixes/small_uploads.cpp fixes/staging.cpp fixes/streams.cpp
  interpose/call_data.cpp interpose/exports.cpp interpose/hook.cpp interpose/layer.cpp
  measure/call_checker.cpp measure/entry_points.cpp measure/finish_lines.cpp measure/gpu_timer.cpp
  measure/profiler_calls.cpp measure/range_timer.cpp measure/readback_digest.cpp
  measure/span_timer.cpp)
target_include_directories(warpwise_agent_layer SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
# Its dlsym must end in a jump, in every kind of build.
set_source_files_properties(interpose/exports.cpp system_dlsym.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-fno-sanitize=all")
add_agent_library(warpwise-layer measure warpwise_agent_layer)

add_library(warpwise-frees MODULE fixes/frees.cpp)
target_link_libraries(warpwise-frees PRIVATE ${CMAKE_DL_LIBS})
target_link_options(warpwise-frees PRIVATE LINKER:--as-needed)
target_compile_options(warpwise-frees PRIVATE -fno-exceptions -fno-threadsafe-statics -fno-sanitize=all)
install_agent_library(warpwise-frees)

add_library(warpwise-mpi MODULE mpi_waits.cpp)
target_link_libraries(warpwise-mpi PRIVATE warpwise_cuda_headers ${CMAKE_DL_LIBS})
target_link_options(warpwise-mpi PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
target_compile_options(warpwise-mpi PRIVATE -fno-exceptions -fvisibility=hidden)
install_agent_library(warpwise-mpi)
