# Language level, warnings and compiler cache for everything in this tree.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# -O3 compiles slower and buys nothing here. Assertions stay on: they guard our own invariants.
set(CMAKE_CXX_FLAGS_RELEASE -O2)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-fPIC -ffunction-sections -Wall -Wextra -Wpedantic
                    -Wno-missing-field-initializers)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # The optimiser's guesses about std::string, std::optional and coroutine frames are false alarms.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized
                      $<$<COMPILE_LANGUAGE:CXX>:-Wno-mismatched-new-delete> -fpch-preprocess)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 18)
  # A precompiled header must outlast a checkout in ccache, and share the flags of belay::sdk.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp"
                      $<$<COMPILE_LANGUAGE:CXX>:-fexperimental-library>)
endif()
if(BELAY_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

# Most of a file's compile time goes to templates that its neighbours need too. So names in a
# folder's unnamed namespaces must differ. Turn this off for quicker rebuilds while you edit.
option(BELAY_UNITY_BUILD "Compile each folder of the product as one unit" ON)
if(BELAY_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()

find_program(BELAY_CCACHE ccache)
if(BELAY_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without this sloppiness ccache skips every file that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${BELAY_CCACHE})
endif()
