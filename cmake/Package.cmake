install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/warpwise)
install(DIRECTORY docs DESTINATION share/doc/warpwise)

if(WARPWISE_PACKAGE)
  # Everything but the C and C++ runtimes, which every server has.
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/warpwise
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
  install(FILES resources/third-party.txt DESTINATION share/doc/warpwise)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME warpwise-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
