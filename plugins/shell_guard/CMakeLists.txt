belay_add_bundled_plugin(shell_guard)

file(GLOB topics CONFIGURE_DEPENDS knowledge/*.json)
foreach(topic IN LISTS topics)
  belay_embed_text(shell_guard_logic ${topic})
endforeach()
