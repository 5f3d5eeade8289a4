add_library(workload-common STATIC
  common/command_line.cpp
  common/device.cpp
  common/errors.cpp
  common/readback.cu
  common/results.cpp
  common/roofline.cu
  common/thread_team.cpp
  common/trial.cpp)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH repository_root)
target_include_directories(workload-common PUBLIC ${repository_root})
# Profilers need both kinds of line information to quote a call site or a kernel's source.
target_compile_options(workload-common PUBLIC -g $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
target_link_libraries(workload-common
  PUBLIC CUDA::cudart_static Threads::Threads fmt::fmt-header-only ${CMAKE_DL_LIBS}
  PRIVATE CLI11::CLI11)

# add_workload(NAME SOURCE...) builds the program NAME from sources in the folder of that name.
function(add_workload name)
  string(REPLACE "-" "_" folder ${name})
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE sources)
  add_executable(workload-${name} ${sources})
  target_link_libraries(workload-${name} PRIVATE workload-common)
  set_target_properties(workload-${name} PROPERTIES
    OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/warpwise
    CUDA_RUNTIME_LIBRARY Static)
  install(TARGETS workload-${name} RUNTIME DESTINATION libexec/warpwise)
endfunction()

add_workload(small-kernels main.cpp cpu.cpp stages.cu relax.cu
  sync.cpp async.cpp fused.cpp batched.cpp graph.cpp cooperative.cu resident.cu cluster.cu)
add_workload(flux main.cpp mesh.cu reference.cpp
  private.cu heap.cu workspace.cu shared.cu fused.cu)
add_workload(tracker main.cpp beam.cu line.cpp
  global.cu control.cu registers.cu arrays.cu shared.cu rsqrt.cu hoisted.cu)
add_workload(dispatcher main.cpp jobs.cpp oscillator.cu
  legacy.cpp per_thread.cpp streams.cpp batched.cpp)
add_workload(latency main.cpp polynomial.cu probes.cu
  serial.cu fewer_loads.cu independent.cu restrict.cu)

# The CPU is a contestant here, and GCC vectorises its loop only from -O3 on.
set_source_files_properties(small_kernels/cpu.cpp PROPERTIES COMPILE_OPTIONS -O3)
