# belay_add_sdk(INCLUDE_DIR SOURCE_DIR) defines belay::abi and, where it can be built, belay::sdk.
#
# Belay's own build, a subproject and the installed package all use this. The C++ SDK is always
# compiled by the project that uses it, so it takes that project's compiler, library and Boost.
function(belay_add_sdk include_dir source_dir)
  if(NOT TARGET belay::abi)
    add_library(belay_abi INTERFACE)
    add_library(belay::abi ALIAS belay_abi)
    target_include_directories(belay_abi INTERFACE ${include_dir})
  endif()

  if(TARGET belay::sdk OR NOT CMAKE_CXX_COMPILER_LOADED)
    return()
  endif()
  find_package(Boost 1.81 CONFIG QUIET COMPONENTS headers)
  if(NOT Boost_FOUND)
    return()
  endif()
  find_package(Threads REQUIRED)

  # Boost.JSON is compiled in, so that no plugin needs a shared Boost.
  add_library(belay_json STATIC EXCLUDE_FROM_ALL ${source_dir}/boost_json.cpp)
  target_compile_features(belay_json PUBLIC cxx_std_20)
  target_link_libraries(belay_json PUBLIC belay_abi Boost::headers)

  set(sources call.cpp entry.cpp http.cpp instance.cpp process.cpp services.cpp)
  list(TRANSFORM sources PREPEND ${source_dir}/)
  add_library(belay_sdk STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(belay::sdk ALIAS belay_sdk)
  target_link_libraries(belay_sdk PUBLIC belay_json Threads::Threads)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 18)
    # libc++ 18 and 19 keep std::stop_token behind this.
    target_compile_options(belay_sdk PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fexperimental-library>)
  endif()

  set_target_properties(belay_json belay_sdk PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(NOT belay_IS_TOP_LEVEL)
    # Nobody edits these sources there, and Boost's headers are most of each one's compile time.
    set_target_properties(belay_sdk PROPERTIES UNITY_BUILD ON)
  endif()
endfunction()
