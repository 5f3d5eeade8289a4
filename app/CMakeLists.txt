add_executable(warpwise
  main.cpp advise.cpp compare.cpp doctor.cpp lab.cpp record.cpp stats.cpp try.cpp
  console.cpp destination.cpp experiment_runner.cpp experiments.cpp inputs.cpp variant_runs.cpp)
target_link_libraries(warpwise PRIVATE warpwise_analysis warpwise_collector Boost::headers CLI11::CLI11)
set_target_properties(warpwise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(WARPWISE_PACKAGE)
  # Unlike RUNPATH, RPATH also finds the libraries that the bundled ones need.
  set_target_properties(warpwise PROPERTIES INSTALL_RPATH $ORIGIN/../lib/warpwise)
  target_link_options(warpwise PRIVATE LINKER:--disable-new-dtags)
endif()
install(TARGETS warpwise RUNTIME_DEPENDENCY_SET libraries DESTINATION bin)
