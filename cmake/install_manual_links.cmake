# Runs at install time: points the manual's links into the source tree at the installed files.

# SOURCE is relative to the checkout, and INSTALLED to share/doc.
function(relink source installed)
  string(REGEX REPLACE "(\\]\\([./]*\\.\\./)${source}" "\\1${installed}" text "${text}")
  set(text "${text}" PARENT_SCOPE)
endfunction()

function(relink_page page)
  file(READ "${page}" text)
  if(page MATCHES "/README.md$") # It is installed beside the pages that it links to.
    string(REGEX REPLACE "\\]\\((host|sdk|plugins|tests|cmake)/" "](../\\1/" text "${text}")
    string(REPLACE "](docs/" "](" text "${text}")
    string(REPLACE "](LICENSE)" "](copyright)" text "${text}")
  endif()

  relink(README.md                          belay/README.md)
  relink(sdk/examples                       ../belay/examples)
  relink(sdk/include                        ../../include)
  relink(host/deployments                   ../belay/deployments)
  relink(host/manifest/manifest.schema.json ../belay/manifest.schema.json)
  relink(host/frontends/http/openapi.json   ../belay/openapi.json)

  # Other source files are not installed, so a link to one becomes its path.
  string(REGEX REPLACE "\\[([^][]*)\\]\\([./]*\\.\\./((host|sdk|plugins|tests|cmake|\\.ci)/[^)]*)\\)"
    "\\1 (`\\2` in the source)" text "${text}")
  file(WRITE "${page}" "${text}")
endfunction()

file(GLOB_RECURSE pages "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share/doc/belay/*.md")
foreach(page IN LISTS pages)
  relink_page("${page}")
endforeach()
