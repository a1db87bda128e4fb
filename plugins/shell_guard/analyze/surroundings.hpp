// What the guard knows of paths and variables. The lists are in knowledge/surroundings.json.
#pragma once

#include "analyze/argument.hpp"
#include "analyze/finding.hpp"

namespace belay::shell_guard {

/// The name of the program that a command word starts; the word itself if it is a path outside
/// the system's folders, where a name says nothing.
std::string_view program_name(std::string_view command_word);

/// Whether the program can take a few bytes of its standard input, and leave the rest.
bool reads_part_of_input(std::string_view command_word);

/// What a pathspec of git's, such as `:!.env`, leaves out. Empty for any other word.
std::string_view excluded_by_pathspec(std::string_view word);

finding rate_reading(const argument& path);

/// Whether it is an `.npmrc`, which only its content can show to be harmless.
bool is_npm_config(std::string_view path);

/// For the target of `cd`: after `cd ~/.ssh`, a plain file name would reach a credential.
finding rate_entering(const argument& folder);

/// Whether a word that git takes for a branch or a file is, by its form, a file.
bool looks_like_file(const argument& word);

finding discards_changes(std::string_view file);

/// `replaces`: what the file held is lost.
finding rate_writing(const argument& path, bool replaces);

/// Whether this file or folder is critical to the system.
bool is_system_critical(const argument& path);

/// `is_exported`: programs will see it, whether or not it is in the environment already.
finding rate_assignment(std::string_view name, const argument& value, bool is_exported);

/// Whether bash fills the variable with text that the command line can choose.
bool is_set_by_shell(std::string_view name);

/// Whether, going by its name, a variable of the operator's environment holds no option.
bool holds_operand(std::string_view name);

/// `unknown` if the text expands a variable that is named like a credential.
finding rate_printing(const argument& text);

} // namespace belay::shell_guard
