# What stands between a memory error and its effects: the hardening flags of a release build, or
# the sanitizers of a checked one.

set(BELAY_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=: address,undefined or thread")

include(CheckPIESupported)
check_pie_supported()
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(LINKER:-z,relro,-z,now,-z,noexecstack)

if(BELAY_SANITIZE)
  add_compile_options(-fsanitize=${BELAY_SANITIZE} -fno-sanitize-recover=all -g1
                      -fno-omit-frame-pointer)
  add_compile_definitions(BELAY_SANITIZED)
  add_link_options(-fsanitize=${BELAY_SANITIZE})
  return()
endif()

add_compile_options(-fstack-protector-strong -fstack-clash-protection -Werror=format-security)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-fcf-protection)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-mbranch-protection=standard)
endif()
# It needs the optimiser, and some compilers come with a level of their own.
add_compile_options("$<$<NOT:$<CONFIG:Debug>>:SHELL:-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3>")
