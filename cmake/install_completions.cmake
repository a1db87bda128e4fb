# Runs at install time: the `belay` that was just installed writes its own completion scripts.
function(install_completion shell file)
  set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
  get_filename_component(folder "${prefix}/${file}" DIRECTORY)
  message(STATUS "Installing: ${prefix}/${file}")
  file(MAKE_DIRECTORY "${folder}")
  execute_process(COMMAND "${prefix}/bin/belay" completion ${shell}
    OUTPUT_FILE "${prefix}/${file}" COMMAND_ERROR_IS_FATAL ANY)
  file(CHMOD "${prefix}/${file}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  set(CMAKE_INSTALL_MANIFEST_FILES
    ${CMAKE_INSTALL_MANIFEST_FILES} "${CMAKE_INSTALL_PREFIX}/${file}" PARENT_SCOPE)
endfunction()

install_completion(bash share/bash-completion/completions/belay)
install_completion(fish share/fish/vendor_completions.d/belay.fish)
install_completion(zsh share/zsh/site-functions/_belay)
install_completion(zsh share/zsh/vendor-completions/_belay) # Debian's zsh, under /usr.
