add_executable(warpwise main.cpp advise.cpp console.cpp doctor.cpp inputs.cpp record.cpp stats.cpp)
target_link_libraries(warpwise PRIVATE warpwise_analysis warpwise_collector CLI11::CLI11)
set_target_properties(warpwise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(WARPWISE_PACKAGE)
  # Unlike RUNPATH, RPATH also finds the libraries that the bundled ones need.
  set_target_properties(warpwise PROPERTIES INSTALL_RPATH $ORIGIN/../lib/warpwise)
  target_link_options(warpwise PRIVATE LINKER:--disable-new-dtags)
endif()
install(TARGETS warpwise RUNTIME_DEPENDENCY_SET libraries DESTINATION bin)
