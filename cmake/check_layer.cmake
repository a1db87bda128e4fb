# Fails if a file in FOLDER includes a header of one of the host layers in ABOVE.
file(GLOB_RECURSE sources ${FOLDER}/*.cpp ${FOLDER}/*.hpp)
foreach(source IN LISTS sources)
  file(STRINGS ${source} upward REGEX "^#include \"(\\.\\.|${ABOVE})/")
  if(upward)
    message(FATAL_ERROR "${source} reaches into a layer above its own: ${upward}")
  endif()
endforeach()
file(TOUCH ${STAMP})
