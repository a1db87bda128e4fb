// The providers that a manifest can name. docs/development.md says how to add one.
#pragma once

/// Expands `ROW(name, url, key_variable)` for each provider. A hosted one has its own server's URL,
/// and the variable that holds the key for it. The model layer defines `make_NAME`; this is a macro
/// because the manifest's layer is below that one, and cannot link to it.
#define BELAY_FOR_EACH_PROVIDER(ROW)                                                               \
    ROW(ollama, "", "")                                                                            \
    ROW(openai, "https://api.openai.com", "OPENAI_API_KEY")                                        \
    ROW(anthropic, "https://api.anthropic.com", "ANTHROPIC_API_KEY")                               \
    ROW(replay, "", "")
